//! The paths by which a Rust file names other parts of its own crate, in `use` items, in code and in macros.

use std::iter::Peekable;

use proc_macro2::{Delimiter, TokenStream, TokenTree, token_stream};

/// A path from the crate's root, and the name that it goes by in the file.
pub struct Import {
    pub path: Vec<String>,
    pub name: String,
}

type Tokens = Peekable<token_stream::IntoIter>;

/// `module` is the path of the file's own module. Its `mod tests` is left out.
pub fn of_file(text: &str, module: &[String]) -> anyhow::Result<Vec<Import>> {
    let tokens = text.parse().map_err(|error| anyhow::anyhow!("{error}"))?;
    let mut imports = Vec::new();
    search(tokens, module, &mut imports);
    Ok(imports)
}

fn search(tokens: TokenStream, module: &[String], imports: &mut Vec<Import>) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.peek() {
        let word = if let TokenTree::Ident(word) = token { word.to_string() } else { String::new() };
        if ["crate", "super", "self"].contains(&&*word) && starts_path(&tokens) {
            read_path(&mut tokens, module.to_vec(), imports);
            continue;
        }
        match tokens.next() {
            Some(TokenTree::Group(group)) => search(group.stream(), module, imports),
            Some(_) if word == "mod" => search_inline_module(&mut tokens, module, imports),
            // The root names its modules with no `crate::` in front.
            Some(_) if word == "use" && module.is_empty() => read_path(&mut tokens, Vec::new(), imports),
            _ => {}
        }
    }
}

fn search_inline_module(tokens: &mut Tokens, parent: &[String], imports: &mut Vec<Import>) {
    if let (Some(name), Some(TokenTree::Group(body))) = (tokens.next(), tokens.next())
        && name.to_string() != "tests"
    {
        search(body.stream(), &[parent, &[name.to_string()]].concat(), imports);
    }
}

/// Whether `::` follows the next token.
fn starts_path(tokens: &Tokens) -> bool {
    let mut rest = tokens.clone();
    rest.next();
    skip_separator(&mut rest)
}

fn skip_separator(tokens: &mut Tokens) -> bool {
    skip(tokens, ":") && skip(tokens, ":")
}

fn skip(tokens: &mut Tokens, text: &str) -> bool {
    tokens.next_if(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text).is_some()
}

/// Reads a path that goes on from `path`. One that ends in braces stands for each of the paths within them.
fn read_path(tokens: &mut Tokens, mut path: Vec<String>, imports: &mut Vec<Import>) {
    while let Some(TokenTree::Ident(segment)) = tokens.next_if(|token| matches!(token, TokenTree::Ident(_))) {
        match segment.to_string().as_str() {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => path.push(name.to_owned()),
        }
        if !skip_separator(tokens) {
            let alias = if skip(tokens, "as") { tokens.next().map(|alias| alias.to_string()) } else { None };
            let name = alias.or(path.last().cloned()).unwrap_or_default();
            return imports.push(Import { path, name });
        }
    }
    match tokens.next() {
        Some(TokenTree::Group(list)) if list.delimiter() == Delimiter::Brace => {
            let mut items = list.stream().into_iter().peekable();
            while items.peek().is_some() {
                read_path(&mut items, path.clone(), imports);
                skip(&mut items, ",");
            }
        }
        // A `*`, or the `<` of a type's arguments.
        _ => imports.push(Import { path, name: "*".into() }),
    }
}
