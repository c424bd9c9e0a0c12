global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Any API process reports the whole service. A second target would count everything twice.
  - job_name: whoknows
    static_configs:
      - targets: ["api:8000"]
