from cohits.cli.spelling import with_flags
from cohits.tasks.refresh.report import RefreshReport


def test_each_interface_spells_the_option_that_covers_everyone():
    report = RefreshReport("blend", scope="readers seen lately", active_only=True, lists_removed=2)
    assert str(report).endswith(": readers seen lately (all_readers=True covers everyone); removed 2 old lists")
    assert with_flags(report).endswith(": readers seen lately (--all covers everyone); removed 2 old lists")
    assert with_flags(RefreshReport("blend")).endswith(": every reader")
