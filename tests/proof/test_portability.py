"""A certificate does not depend on the kernel's last bits, nor on how far it shrinks a box."""

import numpy as np
import pytest

from pmlexact import Certificate, Profile, profiles
from pmlexact.atlas.archive import shipped
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import HIGH, LOW, Node
from pmlexact.proof.validity import check
from tests.proof import forgeries
from tests.proof.portability import tighter, wider
from tests.proof.sampling import draws, node_with_optimum, optimum

ARITHMETICS = [wider, tighter]


def faults(certificates):
    """Those that do not replay, each with the reason."""
    found = []
    for certificate in certificates:
        try:
            check(certificate)
        except FalseCertificateError as error:
            found.append(f"{certificate.profile} on {certificate.max_support}: {error}")
    return found


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
def test_fresh_proofs_replay(arithmetic):
    cases = [(str(profile), None) for n in range(2, 8) for profile in profiles(n)]
    cases += [
        *forgeries.WORSE,
        ("16,9,4,1", None),
        ("6,3,1,1", None),
        ("4,2,1^9", None),
        ("2,1,1", 4),
    ]
    certificates = [forgeries.certificate(*case) for case in cases]
    with arithmetic():
        assert faults(certificates) == []


@pytest.mark.slow
@pytest.mark.parametrize("arithmetic", ARITHMETICS)
@pytest.mark.parametrize("n", range(2, 13))
def test_shipped_proofs_replay(n, arithmetic):
    records = [record for profile in profiles(n) for record in shipped().records(profile).values()]
    assert len(records) >= len(list(profiles(n)))
    with arithmetic():
        assert faults(Certificate.from_bytes(record.certificate) for record in records) == []


def test_the_other_arithmetics_do_differ():
    profile = Profile.parse("4,2,2,1,1")
    claim = Claim(profile, None, optimum(profile, None))
    nodes = [node_with_optimum(rng, profile, None, [0.01, 0.5, 3]) for rng in draws(100)]

    def results():
        copies = [claim.shrunk(Node(node.counts, node.box.copy())) for node in nodes]
        widths = np.concatenate([node.box[:-1, HIGH] - node.box[:-1, LOW] for node in copies])
        return widths, claim.bounds.ceiling(claim.bounds.value(nodes[0]), 1.0, -np.inf).value

    widths, ceiling = results()
    with wider():
        wider_widths, wider_ceiling = results()
    assert (wider_widths > widths + 9e-14).all() and wider_ceiling > ceiling * (1 + 5e-14)
    with tighter():
        tighter_widths, _ = results()
    assert (tighter_widths <= widths).all() and (tighter_widths < widths - 1e-9).any()
