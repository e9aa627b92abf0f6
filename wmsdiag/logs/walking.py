"""Lists several log folders side by side, so that dead shares are waited for only once."""

from collections.abc import Iterator, Sequence
from functools import partial

from wmsdiag.logs.deadline import SIDE_BY_SIDE, OutOfTime, ScanDeadline
from wmsdiag.logs.files import Folder, LogFile, SkippedPath
from wmsdiag.logs.memory import UnreadMessages
from wmsdiag.logs.messages.names import FIXED_WIDTH_LOG, XML_LOG, message_name

_Found = list[LogFile | SkippedPath]


def walk_all(folders: Sequence[Folder], deadline: ScanDeadline) -> Iterator[tuple[Folder, _Found, Exception | None]]:
    """Yields each folder with what was found in it, and the error that ended its listing if one did."""
    # Each folder has a thread that walks it, and a dead share must not take up those of the others.
    each = partial(deadline.map, other_threads=len(folders) + (len(folders) - 1) * SIDE_BY_SIDE)

    def walk(folder: Folder, found: _Found) -> None:
        for item in folder.walk(each):
            deadline.tick()
            if item:
                found.append(item)

    found: dict[Folder, _Found] = {folder: [] for folder in folders}
    walks = [deadline.start(partial(walk, folder, found[folder]), threads=len(folders)) for folder in folders]
    for folder, future in zip(folders, walks, strict=True):
        failure = None
        try:
            deadline.wait(future)
        except (OSError, ValueError, OutOfTime) as error:
            failure = error
        yield folder, list(found[folder]), failure


def with_messages_as_logs(folder: Folder, found: _Found) -> _Found:
    """Puts one log in the place of a folder's ERP messages, or one for each generation of them."""
    kept: _Found = []
    by_log: dict[str, list[LogFile]] = {}
    for item in found:
        if isinstance(item, LogFile) and item.content.is_message and (name := message_name(item.name)):
            by_log.setdefault(XML_LOG if name.is_xml else FIXED_WIDTH_LOG, []).append(item)
        else:
            kept.append(item)
    for log, files in sorted(by_log.items()):
        size = sum(file.size for file in files)
        modified = max(file.modified for file in files)
        kept.append(LogFile(folder, f"{folder.label}/{log}".lstrip("/"), size, modified, UnreadMessages(files=files)))
    return kept
