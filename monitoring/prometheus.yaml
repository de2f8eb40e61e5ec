# A Prometheus configuration for a fleet. Each box has its own token and certificate, so each has a job.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: feedscope-van-1  # the rules find boxes by jobs that start with feedscope
    scheme: https
    authorization: {credentials_file: van-1.token}  # a viewer's API token
    tls_config: {ca_file: van-1.pem}  # the box's certificate
    static_configs:
      - targets: ["van-1:8443"]
        labels: {instance: van-1}
