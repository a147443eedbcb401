groups:
  - name: scotopic
    rules:
      - alert: ScotopicDown
        expr: up{job="scotopic"} == 0
        for: 1m
        annotations: { summary: "The appliance is off, locked or failed" }
      - alert: ScotopicAuditLogFilling
        expr: scotopic_audit_entries > 0.8 * scotopic_audit_limit_entries
        annotations: { summary: "Save the audit log, and trim it" }
      - alert: ScotopicCardFilling
        expr: scotopic_card_used_bytes > 0.8 * scotopic_card_limit_bytes
        annotations: { summary: "The store is nearly full" }
      - alert: ScotopicQuotaSpent
        expr: scotopic_quota_left == 0
        annotations: { summary: "A set answers no more requests" }
      - alert: ScotopicFabricReset
        expr: increase(scotopic_fabric_resets_total[1h]) > 0
        annotations: { summary: "A job failed or hung" }
      - alert: ScotopicDeadlineMissed
        expr: increase(scotopic_overruns_total[1h]) > 0
        annotations: { summary: "Constant-time work ran past its deadline" }
      - alert: ScotopicGuessing
        expr: sum without (code) (increase(scotopic_refusals_total{code=~"unauthorized|too_many_attempts"}[5m])) > 30
        annotations: { summary: "Someone keeps failing to log in" }
      - alert: ScotopicPassphraseGuessing
        expr: increase(scotopic_wrong_passphrases_total[1h]) > 3
        annotations: { summary: "Someone keeps trying wrong passphrases" }
      - alert: ScotopicCertificateExpiring
        expr: scotopic_certificate_expiry_seconds - time() < 30 * 86400
        annotations: { summary: "Renew the certificate" }
      - alert: ScotopicCertificateKeyExposed
        expr: scotopic_certificate_key_exposed == 1
        annotations: { summary: "The certificate's key has lain on the card in the clear: renew it" }
