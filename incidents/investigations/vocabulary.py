"""The usual words for an attempt's fields. Forms suggest them; any other word is accepted."""

_ASIDE = ["environment_issue", "test_data_issue", "authentication_issue", "needs_investigation"]

SUGGESTIONS = {
    "attempt_outcomes": ["failed", "resolved", *_ASIDE],
    "incident_outcomes": ["resolved", "unresolved", *_ASIDE, "iteration_limit_reached"],
    "error_categories": [
        f"{name} Error"
        for name in (
            *("HTTP 4xx", "HTTP 5xx", "Authentication", "Authorization", "Connection", "Timeout"),
            *("Data Validation", "SSL/TLS", "Correlation", "Redirect", "Script"),
        )
    ],
}

ATTEMPT_DETAILS = ("test_run_id", "sampler_name", "test_case_name", "test_step_name")
