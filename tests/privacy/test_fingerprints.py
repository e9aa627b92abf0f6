"""A tenant is known by its address and its code."""

import pytest

from wmsdiag.config.profiles import Profile
from wmsdiag.privacy.fingerprints import fingerprint_of


def fingerprint(url="https://wms.acme.example/easy", tenant="ACME", username="admin"):
    return fingerprint_of(Profile(url=url, tenant=tenant, username=username))


def test_a_fingerprint_is_the_same_on_every_machine_and_in_every_release():
    assert fingerprint() == "3aab353cc59cbaff813a62a6"


@pytest.mark.parametrize(
    "change",
    [
        {"url": "https://WMS.Acme.example/Easy/"},
        {"url": "https://wms.acme.example:443/easy"},
        {"url": "http://wms.acme.example/easy"},
        {"username": "colleague"},
    ],
)
def test_another_spelling_of_the_address_or_another_user_is_the_same_tenant(change):
    assert fingerprint(**change) == fingerprint()


@pytest.mark.parametrize(
    "change",
    [
        {"url": "https://test.acme.example/easy"},
        {"url": "https://wms.acme.example:8443/easy"},
        {"url": "https://wms.acme.example/easy-test"},
        {"tenant": "ACME2"},
    ],
)
def test_another_host_port_path_or_code_is_another_tenant(change):
    assert fingerprint(**change) != fingerprint()
