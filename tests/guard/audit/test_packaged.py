import harness_kernel as hk
from harness_kernel.guard.audit import Baseline, lockfile
from harness_kernel.guard.audit.baseline import PACKAGED
from support.generated import assert_current


def test_the_packages_own_baseline_is_that_of_the_default_guard():
    assert_current(PACKAGED, lockfile.dumps(Baseline.of(hk.Guard.in_memory())))
