"""One module for each subcommand, imported only when it is the one that runs.

A module has `configure(parser)`, which adds its arguments and sets `run`: a function of the
parsed arguments that returns an exit code (or None for success) or raises `CommandError`.
"""

# name: (module in this package, summary)
COMMANDS: dict[str, tuple[str, str]] = {
    "recall": ("recall", "Has this happened before? Give a symptom, or pipe an error in"),
    "memories": ("memories", "Create, search, list, correct and sum up facts"),
    "runbooks": ("runbooks", "List, read and write runbooks"),
    "closeout": ("closeout", "File what an incident taught, and say what became of earlier fixes"),
    "verify": ("verify", "Vouch for a fact"),
    "archive": ("archive", "Take a fact or an incident out of recall"),
    "trace": ("trace", "What an agent asked and was told, and why it missed a fact"),
    "import": (
        "import_paths",
        "Import postmortems, runbooks, tables, agent transcripts or an export",
    ),
    "export": ("export", "Export the project, its incidents or its facts"),
    "login": ("login", "Save a server and key for this repository"),
    "logout": ("logout", "Forget the key saved for this repository"),
    "install": ("install", "Set an agent up: MCP server, standing instruction and hooks"),
    "uninstall": ("uninstall", "Take out what `install` added"),
    "doctor": ("doctor", "Check the address, key, project, version and agent set-up"),
    "mcp": ("mcp", "Serve the MCP tools on standard input and output"),
    "completion": ("completion", "Print a shell completion script"),
}

# These parse their own arguments, and exist only where the server is installed.
SERVER_COMMANDS: dict[str, str] = {
    "up": "Run the server, with its database and worker",
    "admin": "Administer the server: keys, backups",
}
