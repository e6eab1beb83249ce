-- Standard runs only, and only those with every shard, each once. Repeated runs are averaged.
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
    round(100 * sum(r.score) / sum(r.max_score), 1) AS "Pass rate",
    round(100 * sum(r.strict_score) / sum(r.strict_max_score), 1) AS "Strict",
    round(100 * sum(r.floor_score::DOUBLE) / sum(r.max_score), 1) AS "Doing nothing",
    count(*) FILTER (r.settings.shard_index = 0) AS "Runs"
FROM shards
GROUP BY ALL
ORDER BY "Benchmark", "Pass rate" DESC
