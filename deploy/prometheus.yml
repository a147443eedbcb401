# Scrapes each appliance directly, and not through the proxy. Paths are relative to this file.
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: scotopic
    scheme: https
    metrics_path: /v1/metrics
    authorization:
      credentials_file: monitor.token
    tls_config:
      ca_file: fleet.pem
    static_configs: &appliances
      - targets: ["192.0.2.10", "192.0.2.11"]
  # A locked appliance answers this one too.
  - job_name: scotopic-health
    scheme: https
    metrics_path: /v1/health/metrics
    tls_config:
      ca_file: fleet.pem
    static_configs: *appliances
