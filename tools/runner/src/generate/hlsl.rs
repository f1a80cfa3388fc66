//! A program as HLSL.

use super::program::{Condition, Expression, Jump, LoopKind, Statement};
use super::{SCRATCH_WORDS, THREADS, VARIABLES, WORDS_PER_THREAD};

pub fn source(program: &[Statement]) -> String {
    let mut out = Writer::default();
    out.line("RWStructuredBuffer<uint> buffer : register(u0);");
    out.line(&format!("[numthreads({THREADS}, 1, 1)]"));
    out.line("void main(uint thread : SV_DispatchThreadID) {");
    out.line(&format!("uint base = thread * {WORDS_PER_THREAD};"));
    (0..VARIABLES).for_each(|v| out.line(&format!("uint v{v} = buffer[base + {}];", SCRATCH_WORDS + v)));
    out.block(program);
    (0..VARIABLES).for_each(|v| out.line(&format!("buffer[base + {}] = v{v};", SCRATCH_WORDS + v)));
    out.line("}");
    out.text
}

fn word(index: u32) -> String {
    format!("buffer[base + (v{index} & {})]", SCRATCH_WORDS - 1)
}

fn expression(expression: &Expression) -> String {
    match *expression {
        Expression::Add(a, constant) => format!("v{a} + {constant}"),
        Expression::MultiplyAdd(a, constant) => format!("v{a} * {constant} + 1"),
        Expression::ShiftXor(a, shift, b) => format!("(v{a} >> {shift}) ^ v{b}"),
        Expression::Load(a) => word(a),
        Expression::WaveSum(a) => format!("WaveActiveSum(v{a})"),
    }
}

fn condition(condition: &Condition) -> String {
    match *condition {
        Condition::Bit(a, mask) => format!("v{a} & {mask}"),
        Condition::Equals(a, constant) => format!("(v{a} & 3) == {constant}"),
        Condition::Less(a, b) => format!("(v{a} & 7) < (v{b} & 7)"),
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    depth: usize,
}

impl Writer {
    /// Adds a line, indented by the braces that are open.
    fn line(&mut self, line: &str) {
        self.depth -= usize::from(line.starts_with('}'));
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
        self.depth += usize::from(line.ends_with('{'));
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Add(a, value) => self.line(&format!("v{a} += {};", expression(value))),
            Statement::Store(a, value) => self.line(&format!("{} = {};", word(*a), expression(value))),
            Statement::If(test, then, otherwise) => {
                self.line(&format!("if ({}) {{", condition(test)));
                self.block(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise);
                }
                self.line("}");
            }
            Statement::Loop { kind, counter, limit, body } => {
                let (test, step) = (format!("v{counter} < n{counter}"), format!("v{counter}++"));
                self.line("{");
                self.line(&format!("uint v{counter} = 0, n{counter} = (v{limit} & 3) + 1;"));
                self.line(&match kind {
                    LoopKind::For => format!("for (; {test}; {step}) {{"),
                    LoopKind::While => format!("while ({test}) {{"),
                    LoopKind::Do => "do {".to_owned(),
                });
                if *kind != LoopKind::For {
                    self.line(&format!("{step};"));
                }
                self.block(body);
                self.line(&if *kind == LoopKind::Do { format!("}} while ({test});") } else { "}".to_owned() });
                self.line("}");
            }
            Statement::Switch(a, cases) => {
                self.line(&format!("switch (v{a} & 3) {{"));
                for case in cases {
                    for label in &case.labels {
                        self.line(&label.map_or("default:".to_owned(), |value| format!("case {value}:")));
                    }
                    self.block(&case.body);
                }
                self.line("}");
            }
            Statement::Jump(Jump::Break) => self.line("break;"),
            Statement::Jump(Jump::Continue) => self.line("continue;"),
            Statement::Jump(Jump::Return) => self.line("return;"),
        }
    }
}
