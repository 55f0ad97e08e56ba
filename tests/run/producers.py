"""A producer with a harmless fault, and the same one after it began to leak."""

from tests.proof.producer_mutants import keyed
from tests.proof.variants import producer


def _untidy(capsule, block, request):
    capsule["timestamp"] = capsule["timestamp"].replace("Z", "+00:00")


def _leaky_and_untidy(capsule, block, request):
    _untidy(capsule, block, request)
    capsule["com.example.attributes"] = str(request["span"]["attributes"])


def _crashing(capsule, block, request):
    raise RuntimeError("out of order")


untidy, leaky_and_untidy, crashing = map(producer, (_untidy, _leaky_and_untidy, _crashing))


def _one_bit(capsule, block, request):
    if user := request["span"]["attributes"].get("user.id"):
        capsule["com.example.cohort"] = int(keyed(str(user)), 16) % 2


one_bit = producer(_one_bit)
