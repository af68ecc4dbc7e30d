def test_a_trial_names_the_queries_that_fail(new_cluster):
    queries = {
        "good": "SELECT 1 AS n",
        "writes": "SELECT nextval('rows_n_seq') AS n",
        "text": "SELECT 'x' AS n",
        "twins": "SELECT 1 AS n FROM generate_series(1, 2)",
        "huge": "SELECT generate_series(1, 1001) AS n",
    }
    cluster = new_cluster(monitoring={"queries": [{"name": name, "query": query} for name, query in queries.items()]})
    primary = cluster.primary()
    primary.sql("CREATE ROLE howdah_monitor LOGIN; GRANT ALL ON rows_n_seq TO howdah_monitor")
    failing = primary.call("howdah-metrics", "--try", stdin=cluster.operator("spec")["monitoring"]["queries"])
    assert {each["name"]: each["problem"] for each in failing} == {
        "writes": "cannot execute nextval() in a read-only transaction",
        "text": "the column n is no number, and is not among its labels",
        "twins": "its labels do not tell its rows apart",
        "huge": "it gives more than 1000 rows",
    }
