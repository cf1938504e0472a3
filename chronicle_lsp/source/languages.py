"""What we know of each language. Adding one is a row here, and perhaps a file in queries/."""

import posixpath
from functools import lru_cache
from typing import NamedTuple

_DOUBLE = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_SINGLE = r"'[^'\\\n]*(?:\\.[^'\\\n]*)*'"
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_TRIPLE_DOUBLE = r'"""[^"\\]*(?s:(?:\\.|"(?!""))[^"\\]*)*"""'
_TRIPLE_SINGLE = r"'''[^'\\]*(?s:(?:\\.|'(?!''))[^'\\]*)*'''"
_BACKTICKS = r"`[^`\\]*(?s:\\.[^`\\]*)*`"

# An unclosed block comment runs to the end, so that no opener is scanned for twice.
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_SLASHES = rf"//.*|{_BLOCK}"
_HASH = r"#.*"
_SPACED_HASH = r"#(?<!\S#).*"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"


class Language(NamedTuple):
    name: str
    suffixes: str
    """File name endings, or whole names."""
    comments: str = ""
    strings: tuple[str, ...] = ()
    grammar: str | None = None
    """The tree-sitter wheel's module and function."""
    definitions: str = ""
    """`kind=node_type,node_type` for each kind of symbol."""
    family: str = ""
    """Code can move between files of one family. The default is the language alone."""
    block_header: str | None = None
    """Where indentation has meaning: the start of a line that governs those under it."""
    closers: str = ""
    """Words that end a block, and so say no more than a lone bracket."""
    loose_quotes: bool = False
    loose_semicolons: bool = False


_C_STRINGS = (_TRIPLE_DOUBLE, _DOUBLE, _CHARACTER)
_QUOTES = (_DOUBLE, _SINGLE)
_JS = """
    function=function_declaration,generator_function_declaration method=method_definition
    class=class_declaration
"""
_TS = f"""{_JS}
    function=function_signature method=method_signature,abstract_method_signature
    class=abstract_class_declaration interface=interface_declaration enum=enum_declaration
    type_alias=type_alias_declaration module=internal_module
"""
_CLASSES = "class=class_declaration interface=interface_declaration enum=enum_declaration"


def _script(name: str, suffixes: str, grammar: str, definitions: str) -> Language:
    strings = (*_QUOTES, _BACKTICKS, r"\\.")
    return Language(
        name, suffixes, _SLASHES, strings, grammar, definitions, "javascript",
        loose_quotes=True, loose_semicolons=True,
    )  # fmt: skip


# fmt: off
LANGUAGES = (
    Language("python", ".py .pyi .pyw .bzl", _HASH, (_TRIPLE_DOUBLE, _TRIPLE_SINGLE, *_QUOTES),
             "tree_sitter_python.language", "function=function_definition class=class_definition",
             block_header=r"(?:async )?(if|elif|else|for|while|try|except|finally|with|case)\b",
             loose_quotes=True),
    _script("javascript", ".js .jsx .mjs .cjs", "tree_sitter_javascript.language", _JS),
    _script("typescript", ".ts .mts .cts", "tree_sitter_typescript.language_typescript", _TS),
    _script("tsx", ".tsx", "tree_sitter_typescript.language_tsx", _TS),
    Language("rust", ".rs", _SLASHES, (r'r#"(?s:.*?)"#', r'"(?s:[^"\\]|\\.)*"', _CHARACTER),
             "tree_sitter_rust.language",
             """function=function_item,function_signature_item struct=struct_item,union_item
             enum=enum_item trait=trait_item impl=impl_item module=mod_item type_alias=type_item
             const=const_item,static_item macro=macro_definition"""),
    Language("go", ".go", _SLASHES, (_DOUBLE, _CHARACTER, r"`[^`]*`"), "tree_sitter_go.language",
             """function=function_declaration method=method_declaration,method_elem
             type=type_spec,type_alias const=const_spec"""),
    Language("java", ".java", _SLASHES, _C_STRINGS, "tree_sitter_java.language",
             f"""{_CLASSES} method=method_declaration,constructor_declaration
             class=record_declaration interface=annotation_type_declaration
             field=field_declaration"""),
    Language("c", ".c", _SLASHES, _C_STRINGS, "tree_sitter_c.language",
             "function=function_definition type=type_definition macro=preproc_function_def",
             family="c"),
    Language("cpp", ".cpp .cc .cxx .h .hpp .hh .hxx .cu .mm", _SLASHES, _C_STRINGS,
             "tree_sitter_cpp.language",
             """function=function_definition type=type_definition,alias_declaration
             macro=preproc_function_def module=namespace_definition""", family="c"),
    Language("c_sharp", ".cs", _SLASHES, _C_STRINGS, "tree_sitter_c_sharp.language",
             f"""{_CLASSES} method=method_declaration,constructor_declaration
             function=local_function_statement struct=struct_declaration class=record_declaration
             field=property_declaration"""),
    Language("ruby", ".rb .rake .gemspec Rakefile Gemfile", rf"{_HASH}|\n=begin(?s:.*?)\n=end",
             _QUOTES, "tree_sitter_ruby.language",
             "function=method,singleton_method class=class module=module", closers="end",
             loose_quotes=True),
    Language("php", ".php", rf"{_SLASHES}|#(?!\[).*", _QUOTES, "tree_sitter_php.language_php",
             f"""{_CLASSES} function=function_definition method=method_declaration
             trait=trait_declaration""", loose_quotes=True),
    Language("kotlin", ".kt .kts", _SLASHES, _C_STRINGS, "tree_sitter_kotlin.language",
             "function=function_declaration class=class_declaration,object_declaration",
             loose_semicolons=True),
    Language("swift", ".swift", _SLASHES, _C_STRINGS, "tree_sitter_swift.language",
             """function=function_declaration,protocol_function_declaration,init_declaration
             class=class_declaration interface=protocol_declaration""", loose_semicolons=True),
    Language("scala", ".scala .sc .sbt", _SLASHES, _C_STRINGS, "tree_sitter_scala.language",
             """function=function_definition,function_declaration trait=trait_definition
             class=class_definition,object_definition enum=enum_definition""",
             loose_semicolons=True),
    Language("lua", ".lua", r"--\[=*\[(?s:.*?)(?:\]=*\]|\Z)|--.*", _QUOTES,
             "tree_sitter_lua.language", "function=function_declaration", closers="end",
             loose_quotes=True),
    Language("bash", ".sh .bash .zsh", _SPACED_HASH, _QUOTES, "tree_sitter_bash.language",
             "function=function_definition", closers="fi done esac"),
    # No outline for these: they are followed by lines, and only their comments are known.
    Language("yaml", ".yml .yaml", _SPACED_HASH, _QUOTES, block_header=r"(?:- +)?([^\s:]+):",
             loose_quotes=True),
    Language("make", "Makefile .mk", _SPACED_HASH, block_header=r"([^\s:]+):"),
    Language("config", ".toml .cfg .conf .env .tf .nix .r .pl .ex .exs .ps1 .cmake .gitignore "
             "Dockerfile CMakeLists.txt requirements.txt", _SPACED_HASH, _QUOTES),
    Language("ini", ".ini .properties", r"[#;](?<!\S[#;]).*"),
    Language("css", ".css", _BLOCK, _QUOTES, loose_quotes=True, loose_semicolons=True),
    Language("braces", ".scss .less .json .jsonc .dart .proto .groovy .gradle .zig .sol .m",
             _SLASHES, _QUOTES),
    Language("sql", ".sql", rf"--.*|{_BLOCK}", _QUOTES),
    Language("markup", ".html .htm .xml .svg .xaml .vue .svelte", _MARKUP),
    Language("prose", ".md .markdown .mdx .rst .txt", _MARKUP),
)
# fmt: on

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


@lru_cache(maxsize=4096)
def language_of(path: str) -> Language:
    name = posixpath.basename(path)
    suffix = posixpath.splitext(name)[1].lower()
    return _BY_SUFFIX.get(name) or _BY_SUFFIX.get(suffix) or Language(f"text{suffix}", suffix)


def family_of(path: str) -> str:
    language = language_of(path)
    return language.family or language.name
