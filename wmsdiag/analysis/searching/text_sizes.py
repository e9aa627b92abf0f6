"""Guesses from a field's name and stated length how long its texts are."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.relations.words import IDENTIFYING, STATE, TYPE, has_word, stems, terms_of

_DOCUMENTS = stems(
    "payload body content data raw blob clob xml json edi idoc telegram message msg request response text trace "
    "exception cuerpo contenido datos trama mensaje peticion respuesta texto corps contenu donnee trame requete "
    "reponse texte inhalt daten nachricht telegramm"
)
_REMARKS = stems(
    "note comment remark memo error reason detail instruction observation nota comentario observacion motivo detalle "
    "commentaire remarque erreur motif bemerkung kommentar fehler grund"
)
# An entity with such a name holds what other systems sent, whatever its fields are called.
_TRAFFIC = stems(
    "message msg interface telegram queue inbox outbox log journal edi idoc mensaje interfaz cola trama nachricht"
)
_SHORT_TEXTS = IDENTIFYING | TYPE | STATE | {"by", "user"}
_REMARK_LENGTH = 200
_DOCUMENT_LENGTH = 1000


class TextSize(IntEnum):
    """How long a field's texts probably are. The longest is first."""

    # Its name says that it holds a message.
    PAYLOAD = 0
    # Only its stated length says so, and many tables may have such a field for notes.
    DOCUMENT = 1
    REMARK = 2
    OTHER = 3


def usual_length_in(tables: Iterable[Table]) -> int | None:
    """Returns the length that most text fields state. It is only the tenant's default, and tells nothing of a field."""
    lengths: Counter[int | None] = Counter()
    for table in tables:
        lengths.update(field.length for field in table.fields if kind_of(field.data_type) is Kind.TEXT)
    return max(lengths, key=lengths.__getitem__, default=None)


def size_of(entity_name: str, field: Field, usual_length: int | None) -> TextSize:
    """Returns how long a field's texts probably are. `usual_length` is what `usual_length_in` gives."""
    terms = terms_of(field.name)
    if kind_of(field.data_type) is not Kind.TEXT or field.is_key:
        return TextSize.OTHER
    # MessageId and ErrorCode are short, and so is TipoMensaje. CodeComment is not.
    is_short = not _SHORT_TEXTS.isdisjoint(terms)
    if is_short and not has_word(terms[-1:], _DOCUMENTS | _REMARKS):
        return TextSize.OTHER
    sizes = [TextSize.OTHER]
    if field.length != usual_length:
        sizes.append(_size_by_length(field.length, usual_length))
    if field.length is None or not 0 < field.length < _REMARK_LENGTH:
        if has_word(terms, _DOCUMENTS):
            sizes.append(TextSize.PAYLOAD)
        elif has_word(terms, _REMARKS) or has_word(terms_of(entity_name), _TRAFFIC):
            sizes.append(TextSize.REMARK)
    return min(sizes)


def _size_by_length(length: int | None, usual_length: int | None) -> TextSize:
    if length is None:
        # Where most fields state a limit, one that states none has none.
        return TextSize.DOCUMENT if usual_length and usual_length > 0 else TextSize.OTHER
    # Databases write "no limit" as 0 or -1.
    if length <= 0 or length >= _DOCUMENT_LENGTH:
        return TextSize.DOCUMENT
    return TextSize.REMARK if length >= _REMARK_LENGTH else TextSize.OTHER
