"""Which paths are secret or protected, and at what level."""

import posixpath
from functools import lru_cache
from itertools import repeat
from typing import Literal

from ..model.context import Context, spellings
from ..model.effects import Delete, PathEffect, Read, Write
from ..model.paths import below, expand_home, is_within, lineage
from ..model.patterns import PathSet, fits_glob
from ..model.verdict import Decision
from ..model.windows import native
from ..model.words import UNKNOWN, is_known

ENV_VARIANTS = PathSet([".env.*", ".dev.vars.*"], files_only=True)
_DOTENV = PathSet([".env", ".envrc", ".dev.vars", *ENV_VARIANTS], files_only=True)
_KEYS = """
    .env .envrc .dev.vars id_rsa id_ed25519 id_ecdsa id_dsa *.pem *.key *.p12 *.pfx
    *.tfstate *.tfstate.backup *.tfstate.*.backup ~/.config/sops/age/keys.txt
"""
_LOGINS = """
    .netrc _netrc .git-credentials .pgpass pgpass.conf ~/.my.cnf ~/.vault-token
    ~/.config/gh/hosts.yml ~/AppData/Roaming/GitHub?CLI/hosts.yml ~/.config/glab-cli/config.yml
    ~/.config/git/credentials ~/.config/hub
"""
_REGISTRIES = """
    .pypirc ~/.npmrc ~/.docker/config.json ~/.config/containers/auth.json ~/.cargo/credentials*
    ~/.gem/credentials ~/.cache/huggingface/*token* ~/.huggingface/token ~/.kaggle/kaggle.json
    ~/.composer/auth.json ~/.config/composer/auth.json **/pypoetry/auth.toml
    ~/.m2/settings-security.xml
"""
_CLOUDS = """
    ~/.kube/config **/gcloud/*credentials.* **/gcloud/access_tokens.db ~/.azure/*token*
    credentials.tfrc.json ~/.pulumi/credentials.json ~/.s3cfg ~/.boto ~/.databrickscfg rclone.conf
    **/doctl/config.yaml ~/.fly/config.yml **/.wrangler/config/*.toml **/com.vercel.cli/auth.json
    **/gcloud/legacy_credentials/*/* **/configstore/firebase-tools.json ~/.railway/config.json
    ~/.config/netlify/config.json ~/Library/Preferences/netlify/config.json
    ~/.supabase/access-token ~/.config/stripe/config.toml
"""
_AGENTS = """
    ~/.claude/.credentials.json ~/.codex/auth.json ~/.gemini/oauth_creds.json ~/.grok/auth.json
    ~/.local/share/opencode/auth.json ~/.config/cursor/auth.json ~/.config/github-copilot/*.json
    ~/.codex/.credentials.json ~/.gemini/mcp-oauth-tokens.json ~/.qwen/oauth_creds.json
    ~/.local/share/opencode/mcp-auth.json
"""
SECRET_FILES = PathSet((_KEYS + _LOGINS + _REGISTRIES + _CLOUDS + _AGENTS).split(), files_only=True)
SECRET_FOLDERS = PathSet([".ssh/", ".aws/", ".gnupg/"])
#: Secret but for their source code and Markdown, since packages have these names too.
SECRET_NAMED_FOLDERS = PathSet(["secret/", "secrets/"])
SOURCE_SUFFIXES = tuple(
    """
    .py .pyi .pyc .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .go .rs .java .kt .scala .rb
    .php .c .h .cc .cpp .hpp .cs .swift .dart .ex .exs .erl .hs .lua .pl .sh .bash .ps1 .tf .proto
    .css .scss .sass .less .html .htm .md .mdx .markdown /__pycache__
    """.split()
)
#: A folder with more entries than this below it is not looked through, and so stays secret.
_MAX_SOURCE_ENTRIES = 1000
#: Nor is its copy recognised among more operands than this, which would cost quadratic time.
_MAX_COPIED = 200
#: These escape `ENV_VARIANTS`, and nothing else.
PUBLIC_TEMPLATES = tuple(
    f"{start}.{end}"
    for start in (".env", ".env.*", ".dev.vars")
    for end in ("example", "template", "sample", "dist", "tpl", "tmpl", "schema")
)
#: These may be read and staged, but not written.
PUBLIC_KEYS = PathSet(
    """
    *.pub known_hosts authorized_keys cacert.pem /etc/ssl/certs/ /etc/ssl/cert.pem
    **/.ssh/config **/.ssh/config.d/ **/.aws/config known_hosts.old allowed_signers
    **/.gnupg/*.conf
    """.split()
)

#: Where our state lies by default. Undo's snapshots in it may hold any secret.
_STATE_FOLDER = "~/.local/state/harness"

#: What tools keep in home, and make again by themselves.
_TOOL_CACHES = PathSet(
    """
    ~/Library/Caches/* ~/Library/Developer/Xcode/DerivedData ~/.gradle/caches ~/.npm/_npx
    ~/.npm/_cacache ~/.bun/install/cache ~/.claude/teams/* ~/.claude/tasks/* ~/.cargo/registry
    ~/.m2/repository/* ~/go/pkg/mod ~/.nuget/packages ~/.pub-cache ~/.gradle/daemon
    """.split()
)
#: A project keeps these in its own `.aws`, for its deployments.
_DEPLOY_SETTINGS = PathSet(["**/.aws/*task*def*.json", "**/.aws/*spec*.y*ml"], files_only=True)

GIT_FOLDER = PathSet([".git"])
_GIT_EXCLUDE = PathSet(["**/.git/info/exclude"], files_only=True)
LEVELS = {
    Decision.DENY: PathSet(
        """
        .husky/ **/.claude/hooks/ ~/.gitconfig ~/.config/git/config ~/.profile ~/.bashrc
        ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.zshrc ~/.zshenv ~/.zprofile
        ~/.zlogin ~/.zlogout ~/.kshrc ~/.cshrc ~/.tcshrc ~/.config/fish/config.fish
        ~/.config/fish/conf.d/ ~/.config/powershell/*profile.ps1
        **/Documents/*PowerShell/*profile.ps1
        /*/Windows/System32/WindowsPowerShell/*/*profile.ps1
        /*/Program?Files/PowerShell/*/*profile.ps1
        ~/AppData/Roaming/Microsoft/Windows/Start?Menu/Programs/Startup/
        """.split()
    ),
    Decision.ASK: PathSet(
        "**/.claude/skills/ **/.claude/agents/ **/.claude/commands/ .vscode/ .mcp.json".split()
    ),
    Decision.WARN: PathSet(
        "CLAUDE.md AGENTS.md GEMINI.md **/.claude/rules/ **/.cursor/rules/".split()
    ),
}
_LISTS: dict[Literal["deny", "ask", "warn"], Decision] = {
    "deny": Decision.DENY,
    "ask": Decision.ASK,
    "warn": Decision.WARN,
}

_SECRET_SETS = (ENV_VARIANTS, SECRET_FILES, SECRET_FOLDERS, SECRET_NAMED_FOLDERS)
_ANY_SECRET = PathSet(pattern for paths in _SECRET_SETS for pattern in paths)
_ANY_PROTECTED = PathSet(pattern for paths in (GIT_FOLDER, *LEVELS.values()) for pattern in paths)

_DEVICES = tuple(
    f"/dev/{name}" for name in "null zero full stdin stdout stderr tty random urandom".split()
)


def is_secret(
    effect: PathEffect, context: Context, *, writing: bool = False, trust_folder: bool = True
) -> bool:
    """With `trust_folder` false, a template in an unknown folder counts as a secret."""
    if context.lists("secrets", effect) or _reaches_snapshots(effect, context):
        return True
    if not context.matches(effect, _ANY_SECRET):
        return False
    if all(_is_for_a_trial(path, context, writing=writing) for path in spellings(effect)):
        return False
    folder = effect.is_folder
    for path in spellings(effect):
        lowered = path.lower()
        is_template = any(fits_glob(posixpath.basename(lowered), t) for t in PUBLIC_TEMPLATES)
        is_cleared = is_template and (trust_folder or UNKNOWN not in path)
        if (
            context.matches(path, SECRET_FILES, is_folder=folder)
            or (
                context.matches(path, SECRET_FOLDERS, is_folder=folder)
                and not (context.in_project(path) and context.matches(path, _DEPLOY_SETTINGS))
            )
            or (context.matches(path, ENV_VARIANTS, is_folder=folder) and not is_cleared)
            or (
                context.matches(path, SECRET_NAMED_FOLDERS, is_folder=folder)
                and not lowered.endswith(SOURCE_SUFFIXES)
                and not _is_source_folder(effect, path, context)
            )
        ) and (writing or not context.matches(path, PUBLIC_KEYS, is_folder=folder)):
            return True
    return False


def is_dotenv(effect: PathEffect, context: Context) -> bool:
    """Whether the file is named as one of variables, and the policy does not list it as secret."""
    is_named = context.matches(effect.path, _DOTENV, is_folder=effect.is_folder)
    return is_named and not context.lists("secrets", effect)


def _is_for_a_trial(path: str, context: Context, *, writing: bool) -> bool:
    """Whether it is a `.env` in a scratch folder, or a key that is made there."""
    is_new_key = writing and path.endswith((".pem", ".key", ".p12", ".pfx"))
    is_named = is_new_key or context.matches(path, _DOTENV, is_folder=False)
    return is_named and _is_throwaway(path, context)


def _is_throwaway(path: str, context: Context) -> bool:
    return UNKNOWN not in path and context.in_scratch(path) and not context.in_project(path)


def _reaches_snapshots(effect: PathEffect, context: Context) -> bool:
    """Whether the path is in undo's store, or is read whole with the store in it."""
    path = effect.path.lower()
    takes_all = isinstance(effect, Read) and effect.recursive
    if not takes_all and "/harness/snapshots" not in path:
        return False
    for store in _snapshot_stores(context.home, tuple(context.guard_files)):
        if is_within(path, store.lower()):
            return True
        if takes_all and is_within(store.lower(), path) and context.workspace.kind(store):
            # A search of a folder as wide as these is not aimed at it, and finds no text in it.
            return not any(is_within(b, effect.path) for b in (*context.roots, context.home))
    return False


@lru_cache(maxsize=16)
def _snapshot_stores(home: str, guard_files: tuple[str, ...]) -> tuple[str, ...]:
    ours = (expand_home(_STATE_FOLDER, home), f"{UNKNOWN}/harness", *guard_files)
    return tuple({f"{folder}/snapshots": None for folder in ours if folder.endswith("/harness")})


def _is_source_folder(effect: PathEffect, path: str, context: Context) -> bool:
    """Whether the path is a package named like a secret folder, a folder in one, or its copy."""
    if effect.is_folder is False or not is_known(path):
        return False
    # The outermost decides: a folder of code among secrets is still among secrets.
    names = path.split("/")
    folders = (
        "/".join(names[:end])
        for end, name in enumerate(names, start=1)
        if f"{name.lower()}/" in SECRET_NAMED_FOLDERS
    )
    top = next(
        (f for f in folders if context.matches(f, SECRET_NAMED_FOLDERS, is_folder=True)), path
    )
    if isinstance(effect, Write) and effect.recursive and not effect.permissions:
        # It is being filled, so what it holds now does not say what it will hold.
        originals = [
            read.path
            for copier in effect.sources
            if len(copier.sources) <= _MAX_COPIED
            for read in copier.sources
            if isinstance(read, Read) and posixpath.basename(read.path) == names[-1]
        ]
        is_new = top == path and not effect.is_folder
        folders_involved = originals if is_new else [top, *originals]
        return bool(originals) and all(_holds_only_source(context, f) for f in folders_involved)
    return bool(effect.is_folder) and _holds_only_source(context, top)


@lru_cache(maxsize=16)
def _holds_only_source(context: Context, folder: str) -> bool:
    """Each call has a context of its own, so no answer outlives its call."""
    workspace = context.workspace
    pending, entries, has_source = [folder], 0, False
    while pending:
        kind = workspace.kind(path := pending.pop())
        if kind == "folder":
            names = workspace.entries(path)
            if (entries := entries + len(names)) > _MAX_SOURCE_ENTRIES:
                return False
            pending += (f"{path}/{name}" for name in names)
        elif kind == "file" and path.lower().endswith(SOURCE_SUFFIXES):
            has_source = True
        else:
            return False
    return has_source


def protection(effect: PathEffect, context: Context) -> tuple[Decision, str] | None:
    """The level at which a change to the path is stopped, and what the path is."""
    # The policy is asked in any case: what a layer lists, no layer below it can lift.
    listed = _listed_level(effect, context)
    if is_secret(effect, context, writing=True):
        return Decision.DENY, "a secret"
    is_built_in = context.matches(effect, _ANY_PROTECTED)
    if is_built_in and context.matches(effect, GIT_FOLDER):
        stale_lock = isinstance(effect, Delete) and effect.path.endswith(".lock")
        is_throwaway = context.in_scratch(effect.path) and not context.in_project(effect.path)
        if not (stale_lock or is_throwaway or context.matches(effect.path, _GIT_EXCLUDE)):
            return Decision.DENY, "git's own data"
    if isinstance(effect, Delete) and any(map(is_within, context.roots, repeat(effect.path))):
        return Decision.DENY, "a folder that holds git's own data"
    if not (is_built_in or listed):
        return None
    # What steers tools in a project steers none in one that an agent sets up for a trial.
    if is_built_in and not is_within(effect.path, context.home):
        is_built_in = not all(_is_throwaway(path, context) for path in spellings(effect))
    for level, paths in LEVELS.items():
        if is_built_in and context.matches(effect, paths):
            return level, "a protected path"
        if level is listed:
            return level, f"protected by `protect.{level.value}` in harness.toml"
    return None


def _listed_level(effect: PathEffect, context: Context) -> Decision | None:
    for name, level in _LISTS.items():
        if context.lists(name, effect):
            return level
    return None


def is_tool_cache(effect: PathEffect, context: Context) -> bool:
    """Whether it deletes a cache in home, or a part of one."""
    if not isinstance(effect, Delete) or not is_known(effect.path):
        return False
    return any(context.matches(path, _TOOL_CACHES) for path in lineage(effect.path))


def is_device(path: str) -> bool:
    return path in _DEVICES or path.startswith(("/dev/fd/", "/dev/pts/", "/proc/self/fd/"))


def is_elsewhere(path: str, context: Context) -> bool:
    """Whether the path is known to lie outside the scratch folders and the harmless devices."""
    return not (path.startswith(UNKNOWN) or is_device(path) or context.in_scratch(path))


def shown(path: str, context: Context) -> str:
    """A path as a person would write it."""
    if root := context.root_of(path):
        return below(path, root) or "the project root"
    return f"~{path[len(context.home) :]}" if is_within(path, context.home) else native(path)
