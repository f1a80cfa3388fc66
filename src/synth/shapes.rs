//! Modules of awkward shapes at any scale, on which time and memory must still grow linearly.

use std::fmt::Write as _;

/// A shape that makes a careless algorithm quadratic, or a recursive one overflow its stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Blocks that each jump to the next.
    BlockChain,
    /// One `if` after another, all testing one value, each changing a register and a stack slot.
    Diamonds,
    /// Tests of one value that each leave for one exit.
    Ladder,
    /// One switch, with a block for each case and a phi of them all.
    Switch,
    /// Loops within loops, with work in the innermost.
    LoopNest,
    /// Loops within loops that do nothing.
    DeadNest,
    /// Loops in a row, each dead once the next is gone.
    DeadLoops,
    /// Phis that each feed the next, between casts.
    PhiChain,
    /// Phis of one loop that all feed each other, with casts both ways.
    PhiWeb,
    /// Many registers, all live across a loop.
    Registers,
    /// Many stack slots, each with an `if` of its own.
    Slots,
    /// Many small functions.
    Functions,
    /// Each `getelementptr` based on the one before.
    GepChain,
    /// One block of loads and stores, to one array and one buffer.
    Traffic,
    /// One long expression that folds step by step.
    Folds,
    /// Pointer phis and selects of one loop that all feed each other, used as two types.
    PointerWeb,
    /// Functions that each call the next.
    CallChain,
    /// Many functions, each with a type of its own.
    OwnTypes,
    /// Many variables, each stored and loaded.
    Variables,
    /// Metadata nodes that each name the next, and structs that each point to the next.
    References,
    /// Many registers, each written under an `if` of its own whose `else` leaves for one exit.
    EarlyExits,
    /// Many stack slots, each written and read in one level of a nest of `if`s.
    NestedScopes,
    /// Many ways into one empty block, which leads to a join of many phis.
    Funnel,
    /// Many internal arrays of floats, which one function writes and another reads, both as integers.
    SharedArrays,
    /// A few registers, used as both types, in loops and `if`s that nest deep again and again.
    DenseRegisters,
}

const DECLARATIONS: &str = "\
%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
declare i32 @dx.op.loadInput.i32(i32, i32, i32, i8, i32)
declare void @dx.op.storeOutput.i32(i32, i32, i32, i8, i32)
declare i32 @dx.op.tempRegLoad.i32(i32, i32)
declare float @dx.op.tempRegLoad.f32(i32, i32)
declare void @dx.op.tempRegStore.i32(i32, i32, i32)
declare void @dx.op.tempRegStore.f32(i32, i32, float)
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32)
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8)
";

/// Appends a line for each `i` below a count, with `next` one more.
macro_rules! repeat {
    ($out:ident, $count:expr, |$i:pat_param, $next:pat_param| $($line:tt)*) => {
        for index in 0..$count {
            let ($i, $next) = (index, index + 1);
            let _ = writeln!($out, $($line)*);
        }
    };
}

impl Shape {
    /// Every shape.
    pub const ALL: &[Self] = &[
        Self::BlockChain,
        Self::Diamonds,
        Self::Ladder,
        Self::Switch,
        Self::LoopNest,
        Self::DeadNest,
        Self::DeadLoops,
        Self::PhiChain,
        Self::PhiWeb,
        Self::Registers,
        Self::Slots,
        Self::Functions,
        Self::GepChain,
        Self::Traffic,
        Self::Folds,
        Self::PointerWeb,
        Self::CallChain,
        Self::OwnTypes,
        Self::Variables,
        Self::References,
        Self::EarlyExits,
        Self::NestedScopes,
        Self::Funnel,
        Self::SharedArrays,
        Self::DenseRegisters,
    ];

    /// The module, as DXIL text, with `count` of what the shape repeats.
    pub fn text(self, count: usize) -> String {
        let (mut out, count) = (String::from(DECLARATIONS), count.max(1));
        self.write_globals(&mut out, count);
        out += "define void @main() {\nentry:\n%v0 = call i32 @dx.op.loadInput.i32(i32 4, i32 0, i32 0, i8 0, i32 undef)\n";
        self.write_code(&mut out, count);
        out + "call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %result)\nret void\n}\n"
    }

    /// The same code as a module for SPIR-V, where DXIL's operations are calls like any other.
    pub fn kernel_text(self, count: usize) -> String {
        format!("target triple = \"spirv64-unknown-unknown\"\n{}", self.text(count))
    }

    /// What stands outside `@main`.
    fn write_globals(self, out: &mut String, n: usize) {
        match self {
            Self::Functions => {
                repeat!(
                    out,
                    n,
                    |i, _| "define internal i32 @f{i}(i32 %a) {{\n%s = alloca i32\nstore i32 %a, i32* %s\n\
                    %b = load i32, i32* %s\n%c = mul i32 %b, {i}\n%d = add i32 %c, 1\nret i32 %d\n}}"
                );
            }
            Self::CallChain => {
                repeat!(out, n, |i, next| "define internal i32 @f{i}(i32 %a) {{\n%b = call i32 @f{next}(i32 %a)\n\
                    %c = mul i32 %b, %a\nret i32 %c\n}}");
                *out += &format!("define internal i32 @f{n}(i32 %a) {{\nret i32 %a\n}}\n");
            }
            Self::OwnTypes => {
                repeat!(out, n, |i, next| "define void @f{i}([{next} x i32]* %p) {{\n\
                    store [{next} x i32] zeroinitializer, [{next} x i32]* %p\nret void\n}}");
            }
            Self::SharedArrays => {
                const ELEMENT: &str = "getelementptr [4 x float], [4 x float]*";
                repeat!(out, n, |i, _| "@x{i} = internal global [4 x float] undef");
                *out += "define internal void @fill(i32 %a) {\n%at = and i32 %a, 3\n";
                repeat!(out, n, |i, _| "%b{i} = add i32 %a, {i}\n%f{i} = bitcast i32 %b{i} to float\n\
                    %p{i} = {ELEMENT} @x{i}, i32 0, i32 %at\nstore float %f{i}, float* %p{i}");
                *out += "ret void\n}\n";
            }
            Self::Variables => repeat!(out, n, |i, _| "@g{i} = internal global i32 {i}"),
            Self::References => {
                repeat!(out, n, |i, next| "!{i} = !{{!{next}}}\n%s{i} = type {{ %s{next}* }}");
                *out +=
                    &format!("!{n} = !{{}}\n%s{n} = type {{ i32 }}\n!chain = !{{!0}}\n@first = external global %s0\n");
            }
            _ => {}
        }
    }

    /// Computes `%result` from `%v0`.
    fn write_code(self, out: &mut String, n: usize) {
        const LOAD: &str = "call i32 @dx.op.tempRegLoad.i32(i32 0, i32";
        const STORE: &str = "call void @dx.op.tempRegStore.i32(i32 1, i32";
        let last = n - 1;
        let end = match self {
            Self::BlockChain => {
                repeat!(out, n, |i, next| "br label %b{i}\nb{i}:\n%v{next} = mul i32 %v{i}, %v0");
                format!("%result = add i32 %v{n}, 1")
            }
            Self::Diamonds => {
                *out += &format!("%slot = alloca i32\nstore i32 1, i32* %slot\n{STORE} 0, i32 %v0)\n");
                repeat!(out, n, |i, _| "%c{i} = icmp ne i32 %v0, {i}\nbr i1 %c{i}, label %t{i}, label %j{i}\nt{i}:\n\
                    %a{i} = {LOAD} 0)\n%b{i} = load i32, i32* %slot\n%d{i} = sdiv i32 %a{i}, %b{i}\n{STORE} 0, i32 %d{i})\n\
                    store i32 %a{i}, i32* %slot\nbr label %j{i}\nj{i}:");
                format!("%result = {LOAD} 0)")
            }
            Self::Ladder => {
                repeat!(out, n, |i, next| "br label %b{i}\nb{i}:\n%v{next} = mul i32 %v{i}, %v0\n\
                    %c{i} = icmp ult i32 %v0, {next}\nbr i1 %c{i}, label %exit, label %n{i}\nn{i}:");
                *out += "br label %exit\nexit:\n%result = phi i32 ";
                repeat!(out, n, |i, next| "[ %v{next}, %b{i} ],");
                format!("[ 0, %n{last} ]")
            }
            Self::Switch => {
                *out += "switch i32 %v0, label %exit [\n";
                repeat!(out, n, |i, _| "i32 {i}, label %b{i}");
                *out += "]\n";
                repeat!(out, n, |i, _| "b{i}:\n%p{i} = mul i32 %v0, {i}\nbr label %exit");
                *out += "exit:\n%result = phi i32 ";
                repeat!(out, n, |i, _| "[ %p{i}, %b{i} ],");
                "[ %v0, %entry ]".into()
            }
            Self::LoopNest | Self::DeadNest => {
                *out += &format!("{STORE} 0, i32 %v0)\nbr label %h0\nh0:\n");
                repeat!(
                    out,
                    n,
                    |i, next| "br label %h{next}\nh{next}:\n%i{next} = phi i32 [ 0, %h{i} ], [ %n{next}, %l{next} ]"
                );
                if self == Self::LoopNest {
                    *out += &format!("%a = {LOAD} 0)\n%b = mul i32 %a, %i{n}\n{STORE} 0, i32 %b)\n");
                }
                *out += &format!("br label %l{n}\n");
                repeat!(
                    out,
                    n,
                    |i, next| "l{next}:\n%n{next} = add i32 %i{next}, 1\n%c{i} = icmp ult i32 %n{next}, %v0\n\
                    br i1 %c{i}, label %h{next}, label %l{i}"
                );
                format!("l0:\n%result = {LOAD} 0)")
            }
            Self::DeadLoops => {
                repeat!(out, n, |i, next| "br label %p{i}\np{i}:\nbr label %h{i}\nh{i}:\n\
                    %i{i} = phi i32 [ 0, %p{i} ], [ %v{next}, %h{i} ]\n%v{next} = add i32 %i{i}, 1\n\
                    %c{i} = icmp ult i32 %v{next}, %v{i}\nbr i1 %c{i}, label %h{i}, label %e{i}\ne{i}:");
                "%result = add i32 %v0, 1".into()
            }
            Self::PhiChain => {
                *out += "%f0 = bitcast i32 %v0 to float\nbr label %j0\nj0:\n";
                repeat!(
                    out,
                    n,
                    |i, next| "%c{i} = icmp eq i32 %v0, {i}\nbr i1 %c{i}, label %t{i}, label %j{next}\nt{i}:\n\
                    %a{i} = bitcast float %f{i} to i32\n%b{i} = sdiv i32 7, %a{i}\n%g{i} = bitcast i32 %b{i} to float\n\
                    br label %j{next}\nj{next}:\n%f{next} = phi float [ %f{i}, %j{i} ], [ %g{i}, %t{i} ]"
                );
                format!("%result = bitcast float %f{n} to i32")
            }
            Self::PhiWeb => {
                *out += "br label %head\nhead:\n";
                repeat!(out, n, |i, next| "%p{i} = phi i32 [ %v0, %entry ], [ %s{}, %head ]", next % n);
                repeat!(
                    out,
                    n,
                    |i, next| "%f{i} = bitcast i32 %p{i} to float\n%g{i} = fadd float %f{i}, 1.0\n\
                    %h{i} = bitcast float %g{i} to i32\n%c{i} = icmp ult i32 %p{}, {next}\n\
                    %s{i} = select i1 %c{i}, i32 %h{i}, i32 %p{}",
                    i / 2,
                    (7 * i + 3) % n
                );
                "br i1 %c0, label %head, label %exit\nexit:\n%result = add i32 %s0, 1".into()
            }
            Self::Registers => {
                repeat!(out, n + 1, |i, _| "{STORE} {i}, i32 %v0)");
                *out += "br label %head\nhead:\n";
                repeat!(out, n, |i, next| "%a{i} = call float @dx.op.tempRegLoad.f32(i32 0, i32 {next})\n\
                    %b{i} = fadd float %a{i}, 1.0\ncall void @dx.op.tempRegStore.f32(i32 1, i32 {i}, float %b{i})");
                format!("%result = {LOAD} 0)\n%c = icmp ult i32 %result, 9\nbr i1 %c, label %head, label %exit\nexit:")
            }
            Self::Slots => {
                repeat!(out, n, |i, _| "%s{i} = alloca i32\nstore i32 {i}, i32* %s{i}");
                repeat!(out, n, |i, _| "%c{i} = icmp ugt i32 %v0, {i}\nbr i1 %c{i}, label %t{i}, label %j{i}\nt{i}:\n\
                    store i32 %v0, i32* %s{i}\nbr label %j{i}\nj{i}:");
                repeat!(out, n, |i, next| "%a{i} = load i32, i32* %s{i}\n%v{next} = mul i32 %v{i}, %a{i}");
                format!("%result = add i32 %v{n}, 1")
            }
            Self::Functions => {
                repeat!(out, n, |i, next| "%v{next} = call i32 @f{i}(i32 %v{i})");
                format!("%result = add i32 %v{n}, 1")
            }
            Self::GepChain => {
                let array = format!("[{} x i32]", n + 1);
                *out +=
                    &format!("%array = alloca {array}\n%p0 = getelementptr {array}, {array}* %array, i32 0, i32 0\n");
                repeat!(
                    out,
                    n,
                    |i, next| "%p{next} = getelementptr i32, i32* %p{i}, i32 %v0\nstore i32 {i}, i32* %p{next}"
                );
                format!("%result = load i32, i32* %p{n}")
            }
            Self::Traffic => {
                let array = format!("[{} x i32]", n + 1);
                *out +=
                    &format!("%array = alloca {array}\n%q = getelementptr {array}, {array}* %array, i32 0, i32 %v0\n");
                repeat!(
                    out,
                    n,
                    |i, next| "%h{i} = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)\n\
                    %r{i} = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %h{i}, i32 0, i32 undef)\n\
                    %a{i} = extractvalue %dx.types.ResRet.i32 %r{i}, 0\n\
                    %p{i} = getelementptr {array}, {array}* %array, i32 0, i32 {i}\nstore i32 %a{i}, i32* %p{i}\n\
                    %b{i} = load i32, i32* %q\n%v{next} = add i32 %v{i}, %b{i}\n\
                    call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h{i}, i32 %v{next}, i32 undef, i32 %a{i}, \
                    i32 undef, i32 undef, i32 undef, i8 1)"
                );
                format!("%result = add i32 %v{n}, 1")
            }
            Self::Folds => {
                repeat!(out, n, |i, next| "%a{i} = add i32 %v{i}, {i}\n%b{i} = bitcast i32 %a{i} to float\n\
                    %c{i} = bitcast float %b{i} to i32\n%v{next} = or i32 %c{i}, 0");
                format!("%result = add i32 %v{n}, 1")
            }
            Self::PointerWeb => {
                *out += "%array = alloca [4 x i32]\n%base = getelementptr [4 x i32], [4 x i32]* %array, i32 0, i32 0\n\
                    store i32 %v0, i32* %base\nbr label %head\nhead:\n%again = phi i1 [ true, %entry ], [ false, %head ]\n";
                repeat!(out, n, |i, next| "%p{i} = phi i32* [ %base, %entry ], [ %s{}, %head ]", next % n);
                repeat!(
                    out,
                    n,
                    |i, next| "%g{i} = getelementptr i32, i32* %p{i}, i32 1\n%f{i} = bitcast i32* %g{i} to float*\n\
                    store float 1.0, float* %f{i}\n%c{i} = icmp ult i32 %v0, {next}\n\
                    %s{i} = select i1 %c{i}, i32* %g{i}, i32* %p{}",
                    (7 * i + 3) % n
                );
                "br i1 %again, label %head, label %exit\nexit:\n%result = load i32, i32* %s0".into()
            }
            Self::CallChain => "%result = call i32 @f0(i32 %v0)".into(),
            Self::Variables => {
                repeat!(
                    out,
                    n,
                    |i, next| "%a{i} = load i32, i32* @g{i}\n%v{next} = add i32 %v{i}, %a{i}\n\
                    store i32 %v{next}, i32* @g{}",
                    i / 2
                );
                format!("%result = add i32 %v{n}, 1")
            }
            Self::EarlyExits => {
                repeat!(
                    out,
                    n,
                    |i, next| "%c{i} = icmp ugt i32 %v0, {i}\nbr i1 %c{i}, label %t{i}, label %exit\nt{i}:\n\
                    %a{i} = udiv i32 %v0, {next}\n{STORE} {next}, i32 %a{i})"
                );
                repeat!(out, n, |i, next| "%b{i} = {LOAD} {next})\n%v{next} = mul i32 %v{i}, %b{i}");
                format!("{STORE} 0, i32 %v{n})\nbr label %exit\nexit:\n%result = {LOAD} 0)")
            }
            Self::NestedScopes => {
                repeat!(out, n, |i, _| "%s{i} = alloca i32");
                repeat!(out, n, |i, next| "store i32 %v{i}, i32* %s{i}\n%c{i} = icmp ugt i32 %v{i}, {i}\n\
                    br i1 %c{i}, label %t{i}, label %j{i}\nt{i}:\n%a{i} = load i32, i32* %s{i}\n%v{next} = udiv i32 %a{i}, 3");
                *out += &format!("{STORE} 0, i32 %v{n})\nbr label %j{last}\n");
                repeat!(out, last, |i, next| "j{next}:\nbr label %j{i}");
                format!("j0:\n%result = {LOAD} 0)")
            }
            Self::Funnel => {
                *out += "%first = icmp eq i32 %v0, -1\nbr i1 %first, label %join, label %b0\n";
                repeat!(out, n, |i, next| "b{i}:\n%a{i} = udiv i32 %v0, {next}\n%c{i} = icmp eq i32 %a{i}, 7\n\
                    br i1 %c{i}, label %empty, label %b{next}");
                *out += &format!("b{n}:\nret void\nempty:\nbr label %join\njoin:\n");
                repeat!(out, n, |i, next| "%p{i} = phi i32 [ {next}, %entry ], [ %v0, %empty ]");
                repeat!(out, n, |i, next| "%v{next} = mul i32 %v{i}, %p{i}");
                format!("%result = add i32 %v{n}, 1")
            }
            Self::SharedArrays => {
                *out += "call void @fill(i32 %v0)\n%at = and i32 %v0, 3\n";
                repeat!(out, n, |i, next| "%p{i} = getelementptr [4 x float], [4 x float]* @x{i}, i32 0, i32 %at\n\
                    %f{i} = load float, float* %p{i}\n%b{i} = bitcast float %f{i} to i32\n%v{next} = mul i32 %v{i}, %b{i}");
                format!("%result = add i32 %v{n}, 1")
            }
            Self::DenseRegisters => {
                const REGISTERS: usize = 24;
                const DEPTH: usize = 16;
                repeat!(out, REGISTERS, |i, _| "{STORE} {i}, i32 %v0)");
                // A level has two phis for each register, and so counts as four parts.
                let n = n.div_ceil(4);
                for start in (0..n).step_by(DEPTH) {
                    let levels = start..n.min(start + DEPTH);
                    for i in levels.clone() {
                        let [from, to, tested] = [7, 11, 5].map(|factor| i * factor % REGISTERS);
                        let _ = writeln!(
                            out,
                            "br label %h{i}\nh{i}:\n%f{i} = call float @dx.op.tempRegLoad.f32(i32 0, i32 {from})\n\
                            %g{i} = fadd float %f{i}, 1.0\ncall void @dx.op.tempRegStore.f32(i32 1, i32 {to}, float %g{i})\n\
                            %a{i} = {LOAD} {tested})\n%c{i} = icmp ult i32 %a{i}, 9\nbr i1 %c{i}, label %t{i}, label %j{i}\nt{i}:"
                        );
                    }
                    for i in levels.rev() {
                        let counter = i % REGISTERS;
                        let _ = writeln!(
                            out,
                            "br label %j{i}\nj{i}:\n%k{i} = {LOAD} {counter})\n%l{i} = lshr i32 %k{i}, 4\n\
                            {STORE} {counter}, i32 %l{i})\n%d{i} = icmp eq i32 %l{i}, 77777\nbr i1 %d{i}, label %h{i}, label %e{i}\ne{i}:"
                        );
                    }
                }
                format!("%result = {LOAD} 0)")
            }
            Self::OwnTypes | Self::References => "%result = add i32 %v0, 1".into(),
        };
        let _ = writeln!(out, "{end}");
    }
}
