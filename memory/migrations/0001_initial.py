import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
import pgvector.django.halfvec
from django.conf import settings
from django.db import migrations, models

import memory.models.passages


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("foundation", "0001_extensions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("environment", models.TextField(default="")),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("symptom", "Symptom"),
                            ("ruled_out", "Ruled out"),
                            ("hypothesis", "Hypothesis"),
                            ("next_step", "Next step"),
                            ("root_cause", "Root cause"),
                            ("fix", "Fix"),
                            ("warning_sign", "Warning sign"),
                            ("gotcha", "Gotcha"),
                            ("constraint", "Constraint"),
                            ("decision", "Decision"),
                            ("note", "Note"),
                        ],
                        default="note",
                    ),
                ),
                ("text", models.TextField()),
                ("evidence", models.TextField(default="")),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("references", models.JSONField(default=list)),
                ("metadata", models.JSONField(default=dict)),
                (
                    "origin",
                    models.TextField(
                        choices=[
                            ("written", "Written"),
                            ("filed", "Filed"),
                            ("prose", "Prose"),
                            ("attempt", "Attempt"),
                        ],
                        default="written",
                    ),
                ),
                ("position", models.IntegerField(default=0)),
                ("author", models.TextField()),
                ("user_id", models.TextField(default="")),
                ("agent_id", models.TextField(default="")),
                ("app_id", models.TextField(default="")),
                ("run_id", models.TextField(default="")),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("draft", "Draft"),
                            ("current", "Current"),
                            ("superseded", "Superseded"),
                            ("archived", "Archived"),
                            ("deleted", "Deleted"),
                        ],
                        default="current",
                    ),
                ),
                ("state_reason", models.TextField(default="")),
                ("lapsed", models.BooleanField(default=False)),
                ("worked_count", models.IntegerField(default=0)),
                ("failed_count", models.IntegerField(default=0)),
                (
                    "worked_in",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "failed_in",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("verified_by", models.TextField(default="")),
                ("verification_asked_by", models.TextField(default="")),
                ("occurred_at", models.DateTimeField()),
                ("recorded_at", models.DateTimeField()),
                ("edited_at", models.DateTimeField(null=True)),
                ("verified_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("revision", models.IntegerField(default=0)),
                ("fingerprint", models.TextField()),
                ("first_fingerprint", models.TextField()),
                ("purged", models.BooleanField(default=False)),
                ("use_count", models.IntegerField(default=0)),
                ("last_used_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EmbeddingModel",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("name", models.TextField(unique=True)),
                ("dimensions", models.IntegerField()),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="TokeniserVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Audit",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("opened_at", models.DateTimeField()),
                ("opened_by", models.TextField()),
                ("closed_at", models.DateTimeField(null=True)),
                ("closed_by", models.TextField(default="")),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audits",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Compared",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memory.memory",
                    ),
                ),
                ("signature", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="AuditItem",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.IntegerField()),
                ("reasons", models.JSONField()),
                ("times_carried", models.IntegerField(default=0)),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("pending", "To do"),
                            ("confirmed", "Still true"),
                            ("corrected", "Corrected"),
                            ("archived", "Archived"),
                            ("snoozed", "Snoozed"),
                            ("retired", "Retired elsewhere"),
                            ("carried", "Carried over"),
                        ],
                        default="pending",
                    ),
                ),
                ("snoozed_until", models.DateTimeField(null=True)),
                ("decided_by", models.TextField(default="")),
                ("decided_at", models.DateTimeField(null=True)),
                ("change_id", models.UUIDField(null=True)),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "audit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="memory.audit",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "action",
                    models.TextField(
                        choices=[
                            ("keep", "Kept one"),
                            ("merge", "Merged"),
                            ("both_true", "Both true"),
                            ("defer", "Deferred"),
                        ]
                    ),
                ),
                (
                    "finding_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), size=None
                    ),
                ),
                (
                    "memory_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), size=None
                    ),
                ),
                (
                    "link_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("actor_name", models.TextField()),
                ("at", models.DateTimeField()),
                ("undone_by", models.TextField(default="")),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "survivor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("recall_id", models.UUIDField(null=True)),
                (
                    "verdict",
                    models.TextField(
                        choices=[("used", "Used"), ("helpful", "Helpful"), ("wrong", "Wrong")]
                    ),
                ),
                ("reason", models.TextField(default="")),
                ("actor_name", models.TextField()),
                ("session_id", models.TextField(default="")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feedback",
                        to="memory.memory",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "type",
                    models.TextField(
                        choices=[("duplicate", "Duplicate"), ("contradiction", "Contradiction")]
                    ),
                ),
                ("reason", models.TextField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("open", "Open"),
                            ("resolved", "Resolved"),
                            ("dismissed", "Dismissed"),
                        ],
                        default="open",
                    ),
                ),
                ("dismissed_texts", models.TextField(default="")),
                ("deferred_until", models.DateTimeField(null=True)),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="findings",
                        to="memory.decision",
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="accounts.project",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("level", models.TextField(choices=[("fact", "Fact"), ("thread", "Thread")])),
                (
                    "type",
                    models.TextField(
                        choices=[
                            ("similar_to", "similar to"),
                            ("recurrence_of", "recurrence of"),
                            ("related_to", "related to"),
                            ("supersedes", "supersedes"),
                            ("contradicts", "contradicts"),
                            ("resolves", "resolves"),
                            ("same_error", "same error as"),
                            ("same_fix", "same kind of fix as"),
                            ("same_service", "same service as"),
                        ]
                    ),
                ),
                ("source_id", models.UUIDField()),
                ("target_id", models.UUIDField(db_index=True)),
                ("score", models.FloatField(null=True)),
                ("reason", models.TextField(default="")),
                ("automatic", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("text", models.TextField()),
                ("terms", models.TextField()),
                ("valid_from", models.DateTimeField()),
                ("valid_to", models.DateTimeField(null=True)),
                (
                    "changed_in",
                    models.BigIntegerField(db_default=memory.models.passages.CurrentTransaction()),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="memory.memory",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "passage_id",
                        "model_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.embeddingmodel",
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="memory.passage",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Service",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                ("merge_record", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.service",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="services",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="memory",
            name="service",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.service",
            ),
        ),
        migrations.CreateModel(
            name="ServiceAlias",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                ("key", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="memory.service",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Thread",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("conversation_id", models.TextField()),
                ("label", models.TextField(default="")),
                ("title", models.TextField(default="")),
                ("environment", models.TextField(default="")),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("metadata", models.JSONField(default=dict)),
                ("filed_text", models.TextField(default="")),
                ("is_open", models.BooleanField(default=True)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("draft", "Draft"),
                            ("current", "Current"),
                            ("superseded", "Superseded"),
                            ("archived", "Archived"),
                            ("deleted", "Deleted"),
                        ],
                        default="current",
                    ),
                ),
                ("state_reason", models.TextField(default="")),
                ("author", models.TextField()),
                ("revision", models.IntegerField(default=0)),
                ("occurred_at", models.DateTimeField()),
                ("recorded_at", models.DateTimeField()),
                ("active_at", models.DateTimeField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="threads",
                        to="accounts.project",
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="threads",
                        to="memory.service",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.thread",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("change_id", models.UUIDField(db_index=True)),
                ("operation", models.TextField()),
                ("reason", models.TextField(default="")),
                ("actor_name", models.TextField()),
                ("session_id", models.TextField(default="")),
                ("tool_call_id", models.TextField(default="")),
                ("at", models.DateTimeField()),
                ("environment", models.TextField(default="")),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("symptom", "Symptom"),
                            ("ruled_out", "Ruled out"),
                            ("hypothesis", "Hypothesis"),
                            ("next_step", "Next step"),
                            ("root_cause", "Root cause"),
                            ("fix", "Fix"),
                            ("warning_sign", "Warning sign"),
                            ("gotcha", "Gotcha"),
                            ("constraint", "Constraint"),
                            ("decision", "Decision"),
                            ("note", "Note"),
                        ],
                        default="note",
                    ),
                ),
                ("text", models.TextField()),
                ("evidence", models.TextField(default="")),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("references", models.JSONField(default=list)),
                ("metadata", models.JSONField(default=dict)),
                (
                    "origin",
                    models.TextField(
                        choices=[
                            ("written", "Written"),
                            ("filed", "Filed"),
                            ("prose", "Prose"),
                            ("attempt", "Attempt"),
                        ],
                        default="written",
                    ),
                ),
                ("position", models.IntegerField(default=0)),
                ("author", models.TextField()),
                ("user_id", models.TextField(default="")),
                ("agent_id", models.TextField(default="")),
                ("app_id", models.TextField(default="")),
                ("run_id", models.TextField(default="")),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("draft", "Draft"),
                            ("current", "Current"),
                            ("superseded", "Superseded"),
                            ("archived", "Archived"),
                            ("deleted", "Deleted"),
                        ],
                        default="current",
                    ),
                ),
                ("state_reason", models.TextField(default="")),
                ("lapsed", models.BooleanField(default=False)),
                ("worked_count", models.IntegerField(default=0)),
                ("failed_count", models.IntegerField(default=0)),
                (
                    "worked_in",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "failed_in",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("verified_by", models.TextField(default="")),
                ("verification_asked_by", models.TextField(default="")),
                ("occurred_at", models.DateTimeField()),
                ("recorded_at", models.DateTimeField()),
                ("edited_at", models.DateTimeField(null=True)),
                ("verified_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="memory.memory",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memory.service",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s_set",
                        to="memory.thread",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="passage",
            name="thread",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="passages",
                to="memory.thread",
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="thread",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="%(class)s_set",
                to="memory.thread",
            ),
        ),
        migrations.CreateModel(
            name="ThreadRevision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("change_id", models.UUIDField(db_index=True)),
                ("operation", models.TextField()),
                ("reason", models.TextField(default="")),
                ("actor_name", models.TextField()),
                ("session_id", models.TextField(default="")),
                ("tool_call_id", models.TextField(default="")),
                ("at", models.DateTimeField()),
                ("model", models.TextField()),
                ("snapshot", models.JSONField()),
                (
                    "thread",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="memory.thread",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Access",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "mode",
                    models.TextField(
                        choices=[("search", "Search"), ("read", "Read"), ("write", "Write")]
                    ),
                ),
                ("operation", models.TextField()),
                ("actor_name", models.TextField()),
                ("channel", models.TextField()),
                ("session_id", models.TextField(default="")),
                ("tool_call_id", models.TextField(default="")),
                (
                    "memory_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "revisions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), default=list, size=None
                    ),
                ),
                (
                    "thread_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("query", models.TextField(default="")),
                ("filters", models.JSONField(default=dict)),
                ("ranking", models.JSONField(default=dict)),
                ("recommendation", models.TextField(default="")),
                ("delivered_text", models.TextField(default="")),
                (
                    "withheld_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="accounts.apikey",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "-at"], name="access_by_time"),
                    models.Index(
                        condition=models.Q(("session_id", ""), _negated=True),
                        fields=["project", "session_id"],
                        name="access_by_session",
                    ),
                    django.contrib.postgres.indexes.GinIndex(
                        fields=["memory_ids"], name="access_by_fact"
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="audit",
            constraint=models.UniqueConstraint(
                condition=models.Q(("closed_at", None)), fields=("project",), name="one_open_audit"
            ),
        ),
        migrations.AddConstraint(
            model_name="audititem",
            constraint=models.UniqueConstraint(fields=("audit", "memory"), name="one_audit_item"),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.UniqueConstraint(fields=("first", "second"), name="one_finding"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(
                fields=("source_id", "target_id", "type"), name="one_link"
            ),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["project", "model"], name="embedding_by_project"),
        ),
        migrations.AddConstraint(
            model_name="servicealias",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_alias"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(fields=["project", "-occurred_at"], name="thread_by_time"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(fields=["project", "-active_at"], name="thread_by_activity"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(
                condition=models.Q(("state", "draft")), fields=["project"], name="drafts"
            ),
        ),
        migrations.AddConstraint(
            model_name="thread",
            constraint=models.UniqueConstraint(
                fields=("project", "conversation_id"), name="one_conversation"
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(fields=["project", "at"], name="revision_by_time"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("memory", "number"), name="one_revision"),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(fields=["project", "changed_in"], name="passage_by_change"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["project", "-recorded_at"], name="memory_by_time"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["fingerprint"], name="memory_by_fingerprint"),
        ),
        migrations.AddConstraint(
            model_name="threadrevision",
            constraint=models.UniqueConstraint(
                fields=("thread", "number"), name="one_thread_revision"
            ),
        ),
    ]
