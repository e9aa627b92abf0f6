"""Checks the addresses that a browser reached each service at. They are only ever printed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from wmsdiag.config.profiles import Profile
from wmsdiag.doctor.findings import Finding, contradicted
from wmsdiag.wms.contract import Contract


def compare(addresses: Mapping[str, str], contract: Contract, profile: Profile | None) -> Iterator[Finding]:
    """Compares the addresses that a working client used with the profile's.

    `addresses` has the scheme, host and base path of each endpoint that the client used.
    """
    shared = Counter(address for name, address in addresses.items() if address != contract[name].url)
    if not shared:
        return
    url = profile.url if profile and profile.is_real_tenant else None
    main = next((each for each in shared if url and each.lower() == url.lower()), shared.most_common(1)[0][0])
    base_path = urlsplit(main).path
    our_base_path = urlsplit(url or "").path
    if base_path.lower() != our_base_path.lower():
        # One host can have several names, so the profile's is kept.
        mended = url.removesuffix(our_base_path) + base_path if url else main
        problem = f"The client's base path is {base_path or '/'}, not {our_base_path or '/'}."
        yield contradicted("url", problem, settings={"url": mended})
    elsewhere = {name: each for name, each in addresses.items() if each != (contract[name].url or main)}
    if elsewhere:
        yield contradicted(
            "addresses",
            f"The client reaches {', '.join(elsewhere)} at another address than the profile would.",
            "Your credentials go to each address that you paste, so check that it is the WMS's.",
            settings={f"endpoints.{name}.url": address for name, address in elsewhere.items()},
        )
