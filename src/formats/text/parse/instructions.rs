//! Instructions but calls. Each leaves its operands on the stack, and gives its row.

use super::Parser;
use crate::error::Result;
use crate::formats::limits;
use crate::formats::text::words::{self, MODERN};
use crate::ir::{Access, Align, Allocation, Flags, Op, Ordering, Predicate, RmwOp, Row, TailCall, Type, TypeId};

impl Parser<'_> {
    #[inline]
    pub(super) fn instruction(&mut self) -> Result<Row> {
        let (start, word) = (self.cursor.at, self.cursor.peek_word());
        let Some(op) = words::instruction(word) else { return self.other_statement(word) };
        self.cursor.advance(word.len());
        match op {
            Op::Call => self.call(TailCall::No),
            Op::FNeg | Op::Freeze => self.needs(MODERN, start).and_then(|()| self.expression(op, false)),
            _ if op.is_expression() => self.expression(op, false),
            _ if op.is_terminator() => self.terminator(op),
            Op::Phi => self.phi(),
            Op::Alloca => self.alloca(),
            _ => self.access(op),
        }
    }

    /// What does not start with the name of an instruction.
    fn other_statement(&mut self, word: &[u8]) -> Result<Row> {
        let tail = match word {
            [] if self.cursor.peek() == b'#' => return self.debug_record(),
            _ if self.cursor.peek() == b'}' || self.is_at_label() => {
                return Err(self.cursor.error("the block before this has no terminator"));
            }
            b"tail" => TailCall::May,
            b"musttail" => TailCall::Must,
            b"notail" => self.needs(MODERN, self.cursor.at).map(|()| TailCall::Never)?,
            _ => return Err(self.unknown("instruction")),
        };
        self.cursor.advance(word.len());
        self.cursor.expect_word("call")?;
        self.call(tail)
    }

    #[inline]
    pub(super) fn flags(&mut self, op: Op) -> Result<Flags> {
        let (words, mut flags) = (words::flags(op, self.module.is_dxil()), Flags::empty());
        while let Some(&(word, flag, version)) = words.iter().find(|(word, ..)| self.cursor.is_at(word)) {
            self.needs(version, self.cursor.at)?;
            self.cursor.advance(word.len());
            flags |= flag;
        }
        Ok(flags)
    }

    /// Reads `, T value`.
    #[inline]
    fn push_next(&mut self) -> Result<TypeId> {
        self.cursor.expect(b',')?;
        self.push_typed_value()
    }

    /// What can be an instruction or a constant. A constant has parentheses, and states the type of each operand.
    /// The row's type is `NONE` if it rests on a type that is still to come.
    pub(super) fn expression(&mut self, op: Op, is_constant: bool) -> Result<Row> {
        let mut row = Row::new(op, TypeId::NONE).flagged(self.flags(op)?);
        if matches!(op, Op::ICmp | Op::FCmp) {
            row = row.with(self.predicate(op == Op::FCmp)?);
        }
        if is_constant {
            if self.cursor.is_at("inrange") {
                return Err(self.cursor.unsupported("inrange"));
            }
            self.cursor.expect(b'(')?;
        }
        row = if op == Op::Gep { self.gep(row)? } else { self.expression_operands(row, is_constant)? };
        if is_constant {
            self.cursor.expect(b')')?;
        }
        Ok(row)
    }

    #[inline]
    fn expression_operands(&mut self, mut row: Row, is_constant: bool) -> Result<Row> {
        let (op, start) = (row.op, self.cursor.at);
        let first = self.push_typed_value()?;
        row.ty = match op {
            _ if op.is_binary() || matches!(op, Op::ICmp | Op::FCmp) => {
                self.cursor.expect(b',')?;
                let second = if is_constant { self.ty()? } else { first };
                self.push_value(second)?;
                if op.is_binary() { first } else { self.module.types.shaped_like(TypeId::I1, first) }
            }
            _ if op.is_cast() => self.cursor.expect_word("to").and_then(|()| self.member_type())?,
            Op::Select => self.push_next().and_then(|_| self.push_next())?,
            Op::ExtractElement => self.push_next().map(|_| self.module.types.lane(first))?,
            Op::InsertElement => self.push_next().and_then(|_| self.push_next()).map(|_| first)?,
            Op::ShuffleVector => {
                let mask = self.push_next().and_then(|_| self.push_next())?;
                self.module.types.shaped_like(first, mask)
            }
            Op::ExtractValue | Op::InsertValue => {
                if op == Op::InsertValue {
                    self.push_next()?;
                }
                let mut path = self.arena.list();
                while path.is_empty() && self.cursor.expect(b',').map(|()| true)? || self.cursor.eat_operand_comma() {
                    path.push(self.cursor.number()?);
                }
                row.detail = self.body.add_path(&path);
                let member = self.module.types.member_at(first, &path);
                let member = member.ok_or_else(|| self.cursor.error_at(start, "the indices leave this type"))?;
                if op == Op::ExtractValue { member } else { first }
            }
            _ => first,
        };
        Ok(row)
    }

    fn predicate(&mut self, is_float: bool) -> Result<Predicate> {
        let is_match = |predicate: &&Predicate| predicate.is_float() == is_float && self.cursor.is_at(predicate.name());
        let predicate = *Predicate::ALL.iter().find(is_match).ok_or_else(|| self.unknown("predicate"))?;
        self.cursor.advance(predicate.name().len());
        Ok(predicate)
    }

    fn gep(&mut self, mut row: Row) -> Result<Row> {
        let (start, base) = (self.cursor.at, self.operands.len());
        let source = self.member_type()?;
        self.push_next()?;
        while self.cursor.eat_operand_comma() {
            if self.cursor.is_at("inrange") {
                return Err(self.cursor.unsupported("inrange"));
            }
            self.push_typed_value()?;
        }
        if row.flags.contains(Flags::IN_BOUNDS) {
            row.flags -= Flags::NSW;
        }
        match self.module.gep_type(&self.body, source, &self.operands[base..]) {
            Some(ty) => row.ty = ty,
            None if self.postpone() => {}
            None => return Err(self.cursor.error_at(start, "the base is no pointer, or the indices leave this type")),
        }
        Ok(row.with(source))
    }

    fn phi(&mut self) -> Result<Row> {
        let (flags, ty) = (self.flags(Op::Phi)?, self.member_type()?);
        self.targets.clear();
        let mut has_more = self.cursor.peek() == b'[';
        while has_more {
            self.cursor.expect(b'[')?;
            self.push_value(ty)?;
            self.cursor.expect(b',')?;
            let block = self.block()?;
            self.targets.push(block);
            self.cursor.expect(b']')?;
            has_more = self.cursor.eat_operand_comma();
        }
        Ok(Row::new(Op::Phi, ty).flagged(flags).with(self.body.add_targets(&self.targets)))
    }

    fn alloca(&mut self) -> Result<Row> {
        if self.cursor.is_at("inalloca") || self.cursor.is_at("swifterror") {
            return Err(self.cursor.unsupported("an alloca for a calling convention"));
        }
        let (ty, mut align, mut space) = (self.member_type()?, Align(0), 0);
        while self.cursor.eat_operand_comma() {
            let start = self.cursor.at;
            if self.cursor.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(stated) = self.address_space()? {
                space = self.needs(MODERN, start).map(|()| stated)?;
            } else {
                self.push_typed_value()?;
            }
        }
        if self.operands.is_empty() {
            let one = self.body.int32(1);
            self.operands.push(one);
        }
        Ok(Row::new(Op::Alloca, self.module.pointer_type(ty, space)).with(Allocation { ty, align }))
    }

    /// A load, store, fence or atomic instruction.
    fn access(&mut self, op: Op) -> Result<Row> {
        let is_atomic = !matches!(op, Op::Load | Op::Store) || self.cursor.eat_word("atomic");
        let (flags, mut access) = (self.flags(op)?, Access::plain(Align(0)));
        let ty = match op {
            Op::Load => self.member_type().and_then(|ty| self.push_next().map(|_| ty))?,
            Op::Store => {
                self.push_typed_value().and_then(|_| self.push_next())?;
                self.operands.swap(0, 1);
                TypeId::VOID
            }
            Op::AtomicRmw => {
                access.operation = self.rmw_operation()?;
                self.push_typed_value().and_then(|_| self.push_next())?
            }
            Op::CmpXchg => {
                let ty = self.push_typed_value().and_then(|_| self.push_next()).and_then(|_| self.push_next())?;
                let fields = self.arena.copy(&[ty, TypeId::I1]);
                self.module.types.intern(Type::Struct { name: None, fields, is_packed: false })
            }
            _ => TypeId::VOID,
        };
        if is_atomic {
            access.scope = self.sync_scope()?;
            access.ordering = self.ordering()?;
        }
        if op == Op::CmpXchg {
            access.failure = self.ordering()?;
        }
        let start = self.cursor.at;
        if op != Op::Fence && self.cursor.eat_clause("align") {
            self.needs(if matches!(op, Op::Load | Op::Store) { 0 } else { MODERN }, start)?;
            access.align = self.alignment()?;
        }
        Ok(Row::new(op, ty).flagged(flags).with(access))
    }

    fn rmw_operation(&mut self) -> Result<RmwOp> {
        let operation = RmwOp::ALL.iter().find(|operation| self.cursor.is_at(operation.name()));
        let operation = *operation.ok_or_else(|| self.unknown("atomic operation"))?;
        let version = match operation {
            _ if operation >= RmwOp::FMAXIMUM => 21,
            _ if operation >= RmwOp::USUB_COND => 20,
            _ if operation >= RmwOp::UINC_WRAP => 16,
            _ if operation >= RmwOp::FADD => MODERN,
            _ => 0,
        };
        self.needs(version, self.cursor.at)?;
        self.cursor.word();
        Ok(operation)
    }

    fn sync_scope(&mut self) -> Result<u8> {
        let start = self.cursor.at;
        if !self.cursor.eat_word("syncscope") {
            return Ok(u8::from(!self.cursor.eat_word("singlethread")));
        }
        self.needs(MODERN, start)?;
        self.cursor.expect(b'(')?;
        let (name, scopes) = (self.cursor.string()?, &mut self.module.sync_scopes);
        self.cursor.expect(b')')?;
        let number = scopes.iter().position(|&known| known == name).unwrap_or_else(|| {
            scopes.push(name);
            scopes.len() - 1
        });
        limits::SCOPES.check(number + 1).map(|()| number as u8)
    }

    fn ordering(&mut self) -> Result<Ordering> {
        let ordering = Ordering::ALL[1..].iter().find(|ordering| self.cursor.eat_word(ordering.name()));
        ordering.copied().ok_or_else(|| self.cursor.expected("an ordering"))
    }

    /// Reads `label %name` onto the stack of targets.
    fn push_target(&mut self) -> Result<()> {
        self.cursor.expect_word("label")?;
        let block = self.block()?;
        self.targets.push(block);
        Ok(())
    }

    fn push_next_target(&mut self) -> Result<()> {
        self.cursor.expect(b',')?;
        self.push_target()
    }

    fn terminator(&mut self, op: Op) -> Result<Row> {
        self.targets.clear();
        match op {
            Op::Ret => match self.ty()? {
                TypeId::VOID => {}
                ty => self.push_value(ty)?,
            },
            Op::Br if self.cursor.is_at("label") => self.push_target()?,
            Op::Br => {
                self.push_typed_value()?;
                self.push_next_target()?;
                self.push_next_target()?;
            }
            Op::Switch => {
                self.push_typed_value()?;
                self.push_next_target()?;
                self.cursor.expect(b'[')?;
                while !self.cursor.eat(b']') {
                    self.push_typed_value()?;
                    self.push_next_target()?;
                }
            }
            Op::IndirectBr => {
                self.push_typed_value()?;
                self.cursor.expect(b',')?;
                self.cursor.expect(b'[')?;
                self.list(b']', Self::push_target)?;
            }
            _ => {}
        }
        let row = Row::new(op, TypeId::VOID);
        Ok(if self.targets.is_empty() { row } else { row.with(self.body.add_targets(&self.targets)) })
    }
}
