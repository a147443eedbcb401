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
        expr: rate(scotopic_refusals_total{code=~"unauthorized|wrong_passphrase|too_many_attempts"}[5m]) > 0.1
        annotations: { summary: "Someone keeps failing to log in" }
