"""What the administration log records. Stored entries hold these words, so none is ever renamed."""

from enum import StrEnum


class Event(StrEnum):
    SIGNED_IN = "signed in"
    SIGN_IN_FAILED = "sign-in failed"
    SIGNED_OUT = "signed out"
    TWO_FACTOR_ON = "two-factor turned on"
    TWO_FACTOR_OFF = "two-factor turned off"
    RECOVERY_CODES_REPLACED = "recovery codes replaced"
    SINGLE_SIGN_ON_CONNECTED = "single sign-on connected"
    PASSWORD_CHANGED = "password changed"
    PASSWORD_RESET = "password reset"
    RESET_LINK_MADE = "reset link made"
    RESCUE_LINK_MADE = "rescue link made"
    RESCUE_LINK_USED = "rescue link used"
    ACCOUNT_RENAMED = "account renamed"

    INVITATION_MADE = "invitation made"
    INVITATION_WITHDRAWN = "invitation withdrawn"
    MEMBER_ADDED = "member added"
    MEMBER_REMOVED = "member removed"
    ROLE_CHANGED = "role changed"
    GROUP_MAPPED = "group mapped"
    GROUP_CHANGED = "group changed"
    GROUP_UNMAPPED = "group unmapped"
    GROUPS_MISSING = "groups missing"
    LAST_ADMIN_KEPT = "last admin kept"
    KEY_CREATED = "key created"
    KEY_REVOKED = "key revoked"

    SOURCE_CREATED = "source created"
    SOURCE_CHANGED = "source changed"
    SOURCE_DELETED = "source deleted"
    DESTINATION_CREATED = "destination created"
    DESTINATION_CHANGED = "destination changed"
    DESTINATION_DELETED = "destination deleted"
    SLACK_TOKENS_SET = "slack tokens set"
    SLACK_DISCONNECTED = "slack disconnected"
    SLACK_CHANNEL_MAPPED = "slack channel mapped"
    SLACK_CHANNEL_CHANGED = "slack channel changed"
    SLACK_CHANNEL_UNMAPPED = "slack channel unmapped"
    SLACK_ACCOUNT_LINKED = "slack account linked"
    SLACK_ACCOUNT_UNLINKED = "slack account unlinked"
    LLM_CONSENT_CHANGED = "llm consent changed"

    PROJECT_CREATED = "project created"
    PROJECT_CHANGED = "project changed"
    PROJECT_DELETED = "project deleted"
    ORGANISATION_CHANGED = "organisation changed"

    EXPORTED = "exported"
    FACT_PURGED = "fact purged"
    TEXT_ERASED = "text erased"
    CUE_ERASED = "cue erased"
    INCIDENT_RESTRICTED = "incident restricted"
    RESTRICTION_CHANGED = "restriction changed"
    RESTRICTION_LIFTED = "restriction lifted"
    AGENT_CHANGES_UNDONE = "agent changes undone"

    BACKUP_MADE = "backup made"
    BACKUP_RESTORED = "backup restored"
    COMMAND_RUN = "command run"

    @property
    def label(self) -> str:
        return self.capitalize().replace("Llm", "LLM")


OF_RESTRICTIONS = (Event.INCIDENT_RESTRICTED, Event.RESTRICTION_CHANGED, Event.RESTRICTION_LIFTED)
