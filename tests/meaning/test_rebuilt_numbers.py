"""After a rebuild, every sheet has the numbers that the clusters kept."""

from tests.meaning.reports import ring, stacked, table_report


def test_cluster_details_has_the_kept_numbers():
    first = table_report(stacked(ring(0, 0, 20), ring(40, 0, 10)), k=2, scale="none")
    later = first.updated(stacked(ring(0, 0, 10), ring(40, 0, 20), ring(20, 30, 14)), rebuild=True, k="3-4")
    details = later.tables["Cluster details"].query("k == 3").drop_duplicates("Cluster at k")
    assert list(later.tables["Clusters"].Size) == list(details.Size)
    assert list(details.Size) != [20, 14, 10]
