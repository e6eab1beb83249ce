-- The same runs, by family, level or domain.
WITH shards AS (
    SELECT t.participants.agent AS id, r
    FROM results t, UNNEST(t.results) AS u(r)
    WHERE list_bool_and(list_transform(t.results, lambda s: s.standard))
      AND list_sort(list_transform(t.results, lambda s: s.settings.shard_index)) = range(r.settings.num_shards)
)
SELECT
    id,
    r.benchmark AS "Benchmark",
    r.benchmark_version AS "Version",
    g.tag || ': ' || g.value AS "Group",
    round(100 * sum(g.score) / sum(g.max_score), 1) AS "Pass rate"
FROM shards, UNNEST(r.metrics.groups) AS v(g)
GROUP BY ALL
ORDER BY "Benchmark", "Group", "Pass rate" DESC
