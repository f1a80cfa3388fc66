//! The manual page and the shell completions.

use std::io;

use clap::CommandFactory;
use clap_mangen::Man;

use super::args::Command;

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "shaderkiln", &mut script);
    script
}

/// One page, with a section for each command.
pub fn page() -> io::Result<Vec<u8>> {
    let mut command = Command::command().disable_help_subcommand(true);
    command.build();
    let (man, mut page) = (Man::new(command.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        let (man, mut section) = (Man::new(subcommand.clone()), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let section = String::from_utf8_lossy(&section).replace("\n.SH ", "\n.SS ");
        page.extend(format!(".SH \"SHADERKILN {}\"\n{section}", subcommand.get_name().to_uppercase()).bytes());
    }
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    page.extend(format!(".SH EXAMPLES\n.nf\n{}\n.fi\n", examples.trim_start_matches("Examples:\n")).bytes());
    Ok(page)
}
