# docs/operations.md says what to do for each.
groups:
  - name: whoknows
    rules:
      - alert: ApiDown
        expr: up{job="whoknows"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The API does not answer.

      - alert: StoreDown
        expr: whoknows_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The API cannot reach Redis.

      - alert: RequestErrors
        expr: |
          sum(rate(whoknows_requests_total{status=~"5.."}[5m]))
            / sum(rate(whoknows_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 1% of requests fail.

      - alert: NoWorker
        expr: whoknows_worker_silence_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No worker is taking tasks.

      - alert: StalePlan
        expr: whoknows_plan_age_seconds > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The plan of project {{ $labels.project }} is over 10 minutes behind.

      - alert: GrowingBacklog
        expr: |
          whoknows_backlog{kind="verify"} > 1000 and deriv(whoknows_backlog{kind="verify"}[10m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Guesses in project {{ $labels.project }} arrive faster than they are verified.

      - alert: TaskFailing
        expr: whoknows_failing > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.kind }} task of project {{ $labels.project }} keeps failing.

      # The limit is 0 where Redis reports neither its own nor the machine's.
      - alert: RedisMemory
        expr: whoknows_redis_memory_bytes / (whoknows_redis_memory_limit_bytes > 0) > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Redis has used over 80% of its memory.
