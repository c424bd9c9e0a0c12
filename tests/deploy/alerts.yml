# For `promtool test rules`. Each alert is silent at one time, and fires at a later one.
rule_files: [../../deploy/prometheus/alerts.yml]

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="whoknows"}', values: 1x9 0x9 }
    alert_rule_test:
      - { alertname: ApiDown, eval_time: 10m }
      - alertname: ApiDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: critical, job: whoknows }
            exp_annotations:
              summary: The API does not answer.

  - interval: 1m
    input_series:
      - { series: 'whoknows_store_up', values: 1x9 0x9 }
    alert_rule_test:
      - { alertname: StoreDown, eval_time: 10m }
      - alertname: StoreDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The API cannot reach Redis.

  - interval: 1m
    input_series:
      - { series: 'whoknows_requests_total{status="200"}', values: 0+1000x40 }
      - { series: 'whoknows_requests_total{status="404"}', values: 0+500x40 }
      - { series: 'whoknows_requests_total{status="503"}', values: 0+5x20 200+100x19 }
    alert_rule_test:
      - { alertname: RequestErrors, eval_time: 20m }
      - alertname: RequestErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: More than 1% of requests fail.

  - interval: 1m
    input_series:
      - { series: 'whoknows_worker_silence_seconds', values: 1x9 61+60x9 }
    alert_rule_test:
      - { alertname: NoWorker, eval_time: 14m }
      - alertname: NoWorker
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: No worker is taking tasks.

  - interval: 1m
    input_series:
      - { series: 'whoknows_plan_age_seconds{project="stuck"}', values: 0+60x30 }
      - { series: 'whoknows_plan_age_seconds{project="busy"}', values: 30x30 }
    alert_rule_test:
      - { alertname: StalePlan, eval_time: 15m }
      - alertname: StalePlan
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning, project: stuck }
            exp_annotations:
              summary: The plan of project stuck is over 10 minutes behind.

  - interval: 1m
    input_series:
      - { series: 'whoknows_backlog{project="growing", kind="verify"}', values: 0+200x30 }
      - { series: 'whoknows_backlog{project="draining", kind="verify"}', values: 9000-100x30 }
      - { series: 'whoknows_backlog{project="small", kind="verify"}', values: 0+1x30 }
    alert_rule_test:
      - { alertname: GrowingBacklog, eval_time: 20m }
      - alertname: GrowingBacklog
        eval_time: 22m
        exp_alerts:
          - exp_labels: { severity: warning, project: growing, kind: verify }
            exp_annotations:
              summary: Guesses in project growing arrive faster than they are verified.

  - interval: 1m
    input_series:
      - { series: 'whoknows_failing{project="p", kind="plan"}', values: 0 1 1 0x6 1x9 }
      - { series: 'whoknows_failing{project="p", kind="ingest"}', values: 0x20 }
    alert_rule_test:
      - { alertname: TaskFailing, eval_time: 14m }
      - alertname: TaskFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, project: p, kind: plan }
            exp_annotations:
              summary: The plan task of project p keeps failing.

  - interval: 1m
    input_series:
      - { series: 'whoknows_redis_memory_bytes{job="a"}', values: 70+1x20 }
      - { series: 'whoknows_redis_memory_limit_bytes{job="a"}', values: 100x20 }
      - { series: 'whoknows_redis_memory_bytes{job="no limit"}', values: 70x20 }
      - { series: 'whoknows_redis_memory_limit_bytes{job="no limit"}', values: 0x20 }
    alert_rule_test:
      - { alertname: RedisMemory, eval_time: 15m }
      - alertname: RedisMemory
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning, job: a }
            exp_annotations:
              summary: Redis has used over 80% of its memory.
