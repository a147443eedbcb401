# For `promtool test rules`. Each alert is silent at the first time, and fires at the second.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="scotopic"}', values: 1x9 0x9 }
    alert_rule_test:
      - { alertname: ScotopicDown, eval_time: 9m }
      - { alertname: ScotopicDown, eval_time: 12m,
          exp_alerts: [{ exp_labels: { job: scotopic }, exp_annotations: { summary: "The appliance is off, locked or failed" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_audit_entries', values: 3276 3277 }
      - { series: 'scotopic_audit_limit_entries', values: 4096x1 }
    alert_rule_test:
      - { alertname: ScotopicAuditLogFilling, eval_time: 0m }
      - { alertname: ScotopicAuditLogFilling, eval_time: 1m,
          exp_alerts: [{ exp_annotations: { summary: "Save the audit log, and trim it" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_card_used_bytes', values: 800 801 }
      - { series: 'scotopic_card_limit_bytes', values: 1000x1 }
    alert_rule_test:
      - { alertname: ScotopicCardFilling, eval_time: 0m }
      - { alertname: ScotopicCardFilling, eval_time: 1m,
          exp_alerts: [{ exp_annotations: { summary: "The store is nearly full" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_quota_left{set="digits"}', values: 1 0 }
    alert_rule_test:
      - { alertname: ScotopicQuotaSpent, eval_time: 0m }
      - { alertname: ScotopicQuotaSpent, eval_time: 1m,
          exp_alerts: [{ exp_labels: { set: digits }, exp_annotations: { summary: "A set answers no more requests" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_fabric_resets_total', values: 0x9 1 }
    alert_rule_test:
      - { alertname: ScotopicFabricReset, eval_time: 9m }
      - { alertname: ScotopicFabricReset, eval_time: 10m,
          exp_alerts: [{ exp_annotations: { summary: "A job failed or hung" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_overruns_total', values: 0x9 1 }
    alert_rule_test:
      - { alertname: ScotopicDeadlineMissed, eval_time: 9m }
      - { alertname: ScotopicDeadlineMissed, eval_time: 10m,
          exp_alerts: [{ exp_annotations: { summary: "Constant-time work ran past its deadline" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_refusals_total{code="unauthorized"}', values: 0+1x9 20+10x9 }
      - { series: 'scotopic_refusals_total{code="busy"}', values: 0+100x19 }
    alert_rule_test:
      - { alertname: ScotopicGuessing, eval_time: 9m }
      - { alertname: ScotopicGuessing, eval_time: 15m,
          exp_alerts: [{ exp_annotations: { summary: "Someone keeps failing to log in" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_wrong_passphrases_total', values: 0x4 1x4 5 }
    alert_rule_test:
      - { alertname: ScotopicPassphraseGuessing, eval_time: 9m }
      - { alertname: ScotopicPassphraseGuessing, eval_time: 10m,
          exp_alerts: [{ exp_annotations: { summary: "Someone keeps trying wrong passphrases" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_certificate_expiry_seconds', values: 2592300x9 }
    alert_rule_test:
      - { alertname: ScotopicCertificateExpiring, eval_time: 4m }
      - { alertname: ScotopicCertificateExpiring, eval_time: 6m,
          exp_alerts: [{ exp_annotations: { summary: "Renew the certificate" } }] }
  - interval: 1m
    input_series:
      - { series: 'scotopic_certificate_key_exposed', values: 0 1 }
    alert_rule_test:
      - { alertname: ScotopicCertificateKeyExposed, eval_time: 0m }
      - { alertname: ScotopicCertificateKeyExposed, eval_time: 1m,
          exp_alerts: [{ exp_annotations: { summary: "The certificate's key has lain on the card in the clear: renew it" } }] }
