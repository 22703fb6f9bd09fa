"""What the workers share. Each `Ledger` here stands for one process."""

import os
import shutil

from nextword.simulation.ledger import Ledger


def test_old_and_new_workers_share_one_ledger_after_its_folder_is_cleaned_away(tmp_path):
    path = tmp_path / "scratch/ledger.sqlite"
    parent, survivor = Ledger(path), Ledger(path)
    assert survivor.take_ticket(1)
    shutil.rmtree(path.parent)
    parent.forget_worker(os.getpid())
    newcomer = Ledger(path)
    assert [each.count("rule") for each in (newcomer, survivor, newcomer)] == [0, 1, 2]
    assert survivor.take_ticket(1)  # the dead worker's slot is free
    assert newcomer.take_ticket(1) is None


def test_a_ticket_from_before_the_cleaning_frees_no_later_one(tmp_path):
    ledger = Ledger(tmp_path / "scratch/ledger.sqlite")
    earlier = ledger.take_ticket(1)
    shutil.rmtree(tmp_path / "scratch")
    assert ledger.take_ticket(1)
    ledger.return_ticket(earlier)
    assert ledger.take_ticket(1) is None
