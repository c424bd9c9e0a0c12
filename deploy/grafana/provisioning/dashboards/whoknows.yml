apiVersion: 1
providers:
  - name: whoknows
    type: file
    options: { path: /etc/grafana/dashboards }
