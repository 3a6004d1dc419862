//! Cuts an error down to its reason and the names in it.
//!
//! Errors repeat the value that was refused, with or without quotation marks. So quotations go
//! first, and of the rest a word stays only if it is a name or is in the vocabulary. Last of all
//! goes an ending that does not read as a reason.

use heck::ToSnakeCase as _;
use regex::{Captures, Regex};

use super::place::Text;
use super::{MARK, parts, vocabulary};

/// A longer number could be a key or an account.
const MAX_DIGITS: usize = 10;
/// Long codes come inside a word, and a number that stands alone is most often a port or a count.
const MAX_DIGITS_ALONE: usize = 5;
/// A longer word in capitals is more likely a value than an abbreviation.
const MAX_ABBREVIATION: usize = 6;

patterns! {
    // Where Envoy repeats a field that can hold a secret, with nothing to mark it as a value.
    BARE_VALUE = r"(?xs)
        (?<before>Incorrect\ configuration:\ |\bpath_template(?:_rewrite)?\ ) .*?
        (?<after>\.\ Couldn't\ find\ valid\ command|\ is\ invalid|\z)";
    BARE_HEAD = r"(?<before>\A|: )[^:]*(?<after> is not supported type of metadata)";
    BARE_TAIL = r"(?xs)(?<before>
        (?:missing\ [)\]]|unexpected\ \)|escape\ sequence|(?:repetition|perl)\ operator
          |repetition\ size|character\ class(?:\ range)?|capture\ group|\bvalue|inline\ bytes|as\ JSON
          |JSON\ as\ proto\ \(.*?\)|custom\ response|in\ token|subcommand|duration\ (?:configuration|precision)):\ 
        |SHA-256\ |path_redirect\ is\ |in\ path_match_policy\ |,\ token\ 
        |\]:[0-9]+:\ .*?\ near\ ) .*";
    // Where Envoy repeats a file's name or an address, which may be a secret in the wrong field.
    LOCATION = r"(?xs)(?<before>
        Invalid\ (?:HTTP\ )?path:\ |unable\ to\ read\ file:\ |invalid\ (?:file|watch)\ path\ |malformed\ IP\ address:\ 
        |(?:watch\ for|size\ of)\ file\ |Failed\ to\ load\ (?:dynamic\ module:|[\w\ ]+?\ from(?:\ path:)?)\ )
        (?<value>.*)(?<after>)";
    FILE_AT_FAULT = r"(?s)(?<before>(?:\A|: )file )(?<value>.*)(?<after> does not exist| is empty)";
    READS_AS_LOCATION = r"\A(?:<inline>|\(hidden\)|\S*[/.:]\S*[^\s,;:])(?:[,;:] | without trusted|\z)";
    // Lua's own messages stay. Any other is what the script itself gave to `error`.
    SCRIPTS_ERROR = r"(?sx)
        (?<before>\[string\ \(hidden\)\]:[0-9]+:\ |(?:script\ load\ error:\ |Lua\ StringMatcher:)(?:\[string\ \(hidden\)\]:[0-9]+:\ )?)
        (?<value>.*)(?<after>)";
    LUAS_MESSAGE = r"\A(?:\[string |\S+ expected|attempt to|unexpected symbol|unfinished|malformed number|bad argument|invalid escape|module \S+ not found)";
    // A password may hold spaces, so the words of a URL are not enough to go by.
    USER = r"(?<before>://)[^/@]+(?<after>@)";
    CREDENTIAL = r"(?<before>\b(?:Bearer|Basic)\ )\S+";
    // Lua names a script by its first line, and escapes nothing in it.
    SCRIPT = r#"(?s)(?<before>\[string )".*?(?:"(?<after>\]:[0-9]+:)|\z)"#;
    QUOTATION = r#"(?s)"(?:[^"\\]|\\.)*"?|\B'.*?(?:'\B|\z)|`[^`]*`?|\{.*\}|\{.*"#;
    // Envoy does not escape an apostrophe in what it quotes.
    QUOTATION_MARK = r"\B'|'\B";
    ALL_QUOTED = r"(?s)\B'.*'";
    // A value may hold spaces, so it runs to the end of the clause. A URL stays as far as its query.
    ASSIGNMENT = r"(?s)(?<before>\?|\A| )[\w.-]+=(?<value>[^\s=].*?)(?<after>: |\z)";
    // What comes just before a name.
    INTRODUCTION = r"(?ix)(?:
        \b(?:cluster|listener|provider|filter|route|route\ config(?:uration)?|virtual\ host|domain|backendRef|namespace
            |static\ secret|secrets|resource|stream\ to|lookup|valid\ for|type\ URL|for\ name|named
            |filter\ chain|defined\ as|implementation\ for|cipher\ suites)
        (?:\(s\))?:?\ )\z";
    // What follows the last colon, if it is nothing but words.
    LAST_CLAUSE = r": (?<words>[A-Za-z][A-Za-z_ -]*)\.?\z";
    // A reason says that something is amiss, which a passphrase has no cause to, or is a code.
    COMPLAINT = r"(?x)(?i:(?:\b|_)(?:
        no|not|never|none|only|too|must|can|cannot|should|needs?|missing|empty|bad|wrong|eof|overflow
        |(?:in|un|non|mis|dis|mal)[a-z-]{4,}|[a-z]{3,}ed|errors?|fail[a-z]*|time\ ?out|reset|broken|exceeds
        |duplicate|conflict[a-z]*|requires?|termination|illegal|forbidden|already|down|stale|panic|trap
        )(?:\b|_)) | [a-z](?:Error|Not|Fail|Mismatch) | \A[A-Z]+_[A-Z_]+\z";
    // Such as `x-team`, `non-empty` and `xds-grpc`.
    HYPHENATED_TERM = r"(?i)\A(?:x|non|per|pre|re|un|self|sub|multi|grpc|istio|kube|envoy|content)-|-(?:grpc|encoded|based|specific|only|level)\z";
    NAME = r"\A(?-u:[\w.:/|~*\[\]-])+\z";
    ADDRESS = r"(?x)\A(?:
        (?:in|out)bound(?:-vip)?\|[0-9]*\|(?-u:[\w./|*-])*
        | spiffe://(?-u:[\w./-])+ | (?-u:[\w.-])+\.svc(?:\.[a-z.]+)?(?::[0-9]+)?
        | \[?[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}\]?(?:[:_][0-9]+)?
        | [0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+Z )\z";
    HOST = r"\A[a-z0-9*_-]+(?:\.[a-z0-9_-]+)+(?::[0-9]+)?\z";
    PATH = r"\A(?:[a-z-]+:)*(?:\.?/|(?:var|etc)/)";
    // Numbers with a unit, versions, and OpenSSL's codes.
    FIGURE = r"\A(?:[0-9]{1,7}(?:[mnu]?s|[mh])|v[0-9](?:alpha|beta)?[0-9]?|[01][0-9a-f]00[0-9a-f]{4})\z";
}

/// Cutting the result again changes nothing.
pub fn without_values(text: &str, resource: &str) -> String {
    let mut text = text.to_owned();
    for value in [&SCRIPT, &BARE_VALUE, &BARE_HEAD, &BARE_TAIL, &USER, &CREDENTIAL] {
        text = value.replace_all(&text, format!("${{before}}{MARK}${{after}}")).into_owned();
    }
    for location in [&LOCATION, &FILE_AT_FAULT] {
        text = hide_values(&text, location, |value| READS_AS_LOCATION.is_match(value));
    }
    let text = hide_values(&text, &SCRIPTS_ERROR, |message| LUAS_MESSAGE.is_match(message));
    let is_paired = QUOTATION_MARK.find_iter(&text).count().is_multiple_of(2);
    let text = if is_paired { text.as_str().into() } else { ALL_QUOTED.replace(&text, MARK) };
    let text = QUOTATION.replace_all(&text, |found: &Captures<'_>| {
        let quotation = found.get_match();
        let is_kept = is_no_value(quotation.as_str(), &text[..quotation.start()]);
        if is_kept { quotation.as_str() } else { MARK }.to_owned()
    });
    let text =
        hide_values(&text, &ASSIGNMENT, |value| value.starts_with(MARK) && !value.contains('='));
    let (mut kept, mut at) = (String::new(), 0);
    for piece in text.split_inclusive(char::is_whitespace) {
        let is_edge = |c: char| c.is_whitespace() || "\"'`(),;:".contains(c);
        let from_word = piece.trim_start_matches(is_edge);
        let word = from_word.trim_end_matches(|c| is_edge(c) || c == '.');
        let is_bound =
            (["equal to ", " than ", " vs. "].iter().any(|words| text[..at].ends_with(words))
                || text[at + piece.len()..].starts_with("vs. "))
                && is_plain(word);
        let is_name =
            word == resource || is_bound || (is_introduced(&text[..at]) && NAME.is_match(word));
        kept.push_str(&piece[..piece.len() - from_word.len()]);
        kept.push_str(&cut_word(word, is_name));
        kept.push_str(&from_word[word.len()..]);
        at += piece.len();
    }
    without_bare_ending(kept, resource)
}

/// Leaves of each match only its groups `before` and `after`, unless its `value` may stay.
fn hide_values(text: &str, pattern: &Regex, may_stay: impl Fn(&str) -> bool) -> String {
    let cut = |found: &Captures<'_>| match may_stay(&found["value"]) {
        true => found[0].to_owned(),
        false => [&found["before"], MARK, &found["after"]].concat(),
    };
    pattern.replace_all(text, cut).into_owned()
}

/// Most errors that repeat a value end with it, and it may be made of ordinary words.
fn without_bare_ending(text: String, resource: &str) -> String {
    let words = LAST_CLAUSE.captures(&text).and_then(|found| found.name("words"));
    let is_value = |words: &regex::Match<'_>| {
        let is_name = words.as_str() == resource || is_introduced(&text[..words.start()]);
        !is_name && !COMPLAINT.is_match(words.as_str())
    };
    match words.filter(is_value) {
        Some(words) => [&text[..words.start()], MARK, &text[words.end()..]].concat(),
        None => text,
    }
}

fn is_introduced(before: &str) -> bool {
    INTRODUCTION.is_match(before)
}

/// Whether a quotation holds a name, a symbol, or the cause that Go's gRPC wraps in quotes.
fn is_no_value(quotation: &str, before: &str) -> bool {
    let inner = quotation.trim_matches(['"', '\'', '`']);
    inner.starts_with("transport: ")
        || inner.starts_with("error reading ")
        || !inner.contains(char::is_alphanumeric)
        || inner.parse::<std::net::SocketAddr>().is_ok()
        || (is_introduced(before) && NAME.is_match(inner))
        || ((before.ends_with("field ") || inner.contains('_'))
            && vocabulary::field(inner).is_some())
        || (inner.contains('_') && vocabulary::is_enum_value(inner))
        || (before.contains("]:") && ["end", "then", "do", "function", "if"].contains(&inner))
}

fn cut_word(word: &str, is_name: bool) -> String {
    // A mark from an earlier cut may have lost its closing bracket to the word's edge.
    let hide = &mut |part: &str| if MARK.starts_with(part) { part } else { MARK }.to_owned();
    let is_host = || HOST.is_match(word) && !word.split('.').any(parts::could_be_token);
    if is_name || ADDRESS.is_match(word) {
        parts::name(word, hide)
    } else if word.len() > MAX_DIGITS_ALONE && word.bytes().all(|byte| byte.is_ascii_digit()) {
        MARK.to_owned()
    } else if PATH.is_match(word) {
        parts::of(Text::Path, word, hide)
    } else if is_host() || is_prose(word) {
        parts::name(word, hide)
    } else {
        MARK.to_owned()
    }
}

/// Passphrases are often ordinary words with hyphens between them, and Envoy's own words seldom are.
fn is_prose(word: &str) -> bool {
    let is_joined = word.split('-').filter(|part| part.contains(char::is_alphabetic)).count() > 1;
    (!is_joined || HYPHENATED_TERM.is_match(word))
        && word.split(|c: char| !c.is_alphanumeric() && c != '_').all(is_plain)
}

/// Takes a word or an identifier, such as `refused`, `RingHashLbConfig` or `KEY_VALUES_MISMATCH`.
pub(super) fn is_plain(run: &str) -> bool {
    let is_figure = |part: &str| {
        FIGURE.is_match(part)
            || (part.len() <= MAX_DIGITS && part.bytes().all(|b| b.is_ascii_digit()))
    };
    let is_shouted = run.len() > MAX_ABBREVIATION && run.bytes().all(|b| b.is_ascii_uppercase());
    if is_figure(run) || vocabulary::is_enum_value(run) || vocabulary::field(run).is_some() {
        return true;
    }
    if vocabulary::is_word(&run.to_ascii_lowercase()) {
        return !is_shouted;
    }
    // Any random letters can be split into words of one or two.
    let snake = run.to_snake_case();
    snake.split('_').count() * 3 <= run.len()
        && snake.split('_').all(|part| vocabulary::is_word(part) || is_figure(part))
}
