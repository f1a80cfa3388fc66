//! Finds what is in use, and gives it the numbers that it has in the file. Nothing else is written.

use super::constants::DxcOrder;
use crate::arena::{List, Map};
use crate::formats::data_layout;
use crate::ir::{
    Attachment, Attribute, Body, DxOp, GlobalId, GlobalKind, IdSet, MdId, MdKind, Module, Node, Op, PostOrder, Table,
    TypeId, Types, Value, Values,
};

/// The numbers of what all functions share.
pub struct Numbering<'a> {
    pub types: List<'a, TypeId>,
    type_numbers: Table<'a, TypeId, u32>,
    /// Variables, and then functions.
    pub globals: List<'a, GlobalId>,
    global_numbers: Table<'a, GlobalId, u32>,
    pub constants: List<'a, Value>,
    value_numbers: Table<'a, Value, u32>,
    /// In DXIL, the numbers of the constants that have no operands, by [`leaf_key`].
    leaf_numbers: Map<'a, (TypeId, u8, u64), u32>,
    pub nodes: List<'a, MdId>,
    node_numbers: Table<'a, MdId, u32>,
    pub kinds: IdSet<'a, MdKind>,
    /// The address space that a stack slot need not state.
    pub stack_space: u32,
}

/// What one function uses. It is found without the module's numbers, so for many functions at once.
pub struct LocalNumbering<'a> {
    /// The constants, in the order that they are written. Globals are not among them.
    pub constants: List<'a, Value>,
    /// The constants that the module has too, which are not written again, and their numbers.
    pub shared: List<'a, (Value, u32)>,
    /// The operands that wrap values of the function as metadata.
    pub wrappers: List<'a, Value>,
    /// The constant for each DXIL opcode that is called.
    pub opcodes: Table<'a, DxOp, Value>,
    types: List<'a, TypeId>,
    nodes: List<'a, MdId>,
    attachments: List<'a, Attachment>,
}

impl<'a> LocalNumbering<'a> {
    pub fn of(module: &Module<'a>, body: &mut Body<'a>) -> Self {
        let arena = body.arena;
        let mut local = Self {
            constants: arena.list(),
            shared: arena.list(),
            wrappers: arena.list(),
            opcodes: Table::filled(arena, Value::NONE, if module.is_dxil() { DxOp::COUNT } else { 0 }),
            types: arena.list_for(32),
            nodes: arena.list(),
            attachments: arena.list(),
        };
        let used = body.in_use();
        let mut is_used = used.marks(body);
        local.types.extend_from_slice(used.types);
        let mut called = arena.list_for(32);
        let mut is_called = Table::filled(arena, false, local.opcodes.len());
        for call in body.rows_of(Op::Dx) {
            let op = body.row(call).dx_call().op;
            if !std::mem::replace(&mut is_called[op], true) {
                called.push(op);
            }
        }
        for &op in &called {
            local.opcodes[op] = body.int32(op.code());
            is_used.grow(body.count(), false);
            is_used[local.opcodes[op]] = true;
        }
        if !module.has_typed_pointers {
            let rows = |op| body.rows_of(op).map(|inst| body.row(inst));
            local.types.extend(rows(Op::Gep).map(|row| row.source_type()));
            local.types.extend(rows(Op::Alloca).map(|row| row.allocation().ty));
            local.types.extend(rows(Op::Call).map(|row| row.call().signature));
        }
        local.find_metadata(body, &mut is_used);

        let used = body.constants().iter().copied().filter(|&constant| is_used[constant]);
        local.constants = order_constants(&module.types, body, used);
        local.types.extend(local.constants.iter().flat_map(|&constant| types_of(body, constant)));
        local
    }

    /// Gives the constants of a DXIL function the numbers that DXC would.
    pub fn follow_dxc(&mut self, module: &Module<'a>, body: &Body<'a>, numbering: &Numbering<'a>) {
        for constant in std::mem::replace(&mut self.constants, body.arena.list()) {
            match leaf_key(body, constant).and_then(|key| numbering.leaf_numbers.get(&key)) {
                Some(&number) => self.shared.push((constant, number)),
                None => self.constants.push(constant),
            }
        }
        let mut order = DxcOrder::new(&module.types, body, &self.constants);
        for block in body.blocks() {
            for &inst in body.insts(block) {
                match (body.op(inst), body.operands(inst)) {
                    (Op::Store, &[pointer, value]) => order.use_all(&[value, pointer]),
                    (op, operands) => {
                        if op == Op::Dx {
                            order.use_all(&[self.opcodes[body.row(inst).dx_call().op]]);
                        }
                        order.use_all(operands);
                    }
                }
            }
        }
        self.constants = order.finish(&self.constants, &numbering.type_numbers);
    }

    fn find_metadata(&mut self, body: &Body<'a>, is_used: &mut Table<'a, Value, bool>) {
        self.nodes
            .extend(body.rows_of(Op::Metadata).filter(|&row| is_used[row]).filter_map(|row| body.as_metadata(row)));
        self.wrappers
            .extend(body.rows_of(Op::MetadataValue).chain(body.rows_of(Op::MetadataList)).filter(|&row| is_used[row]));
        self.wrappers.iter().flat_map(|&wrapper| body.operands(wrapper)).for_each(|&value| is_used[value] = true);
        for (_, notes) in body.noted().filter(|&(value, _)| is_used[value]) {
            self.attachments.extend_from_slice(notes.attachments);
            self.nodes.extend(notes.location.iter().flat_map(|at| [at.scope, at.inlined_at]).filter_map(MdId::some));
        }
    }
}

/// The constants that `roots` need: leaves first, by type so that few records set it, then the others after their
/// operands. An array of numbers is one record, so its members need none.
fn order_constants<'a>(types: &Types<'a>, table: &Values<'a>, roots: impl Iterator<Item = Value>) -> List<'a, Value> {
    let mut walk = PostOrder::new(table.arena, table.count());
    for root in roots {
        walk.visit(root, |constant, n| {
            let operand = *table.operands(constant).get(n)?;
            (n > 0 || !super::constants::is_data(types, table, constant)).then_some(operand)
        });
    }
    let rank = |position: usize, constant: Value| match table.operands(constant) {
        [] => u64::from(table.ty(constant).0) << 32 | position as u64,
        _ => u64::from(u32::MAX) << 32 | position as u64,
    };
    let written =
        walk.order.iter().enumerate().filter(|&(_, &row)| !matches!(table.op(row), Op::Global | Op::Metadata));
    let mut ranks = table.arena.list_for(walk.order.len());
    ranks.extend(written.map(|(position, &constant)| rank(position, constant)));
    ranks.sort_unstable();
    table.arena.collect(ranks.iter().map(|&rank| walk.order[rank as u32 as usize]))
}

/// What tells a number, a zero or an `undef` from all others, in any table.
fn leaf_key(table: &Values<'_>, constant: Value) -> Option<(TypeId, u8, u64)> {
    let op = table.op(constant);
    matches!(op, Op::Scalar | Op::Zero | Op::Undef).then(|| (table.ty(constant), op as u8, table.detail(constant).0))
}

/// The types that the record of `constant` needs.
fn types_of(table: &Values<'_>, constant: Value) -> impl Iterator<Item = TypeId> {
    [table.ty(constant)].into_iter().chain((table.op(constant) == Op::Gep).then(|| table.row(constant).source_type()))
}

impl<'a> Numbering<'a> {
    pub fn of(module: &Module<'a>, locals: &[LocalNumbering<'a>]) -> Self {
        let (arena, metadata, table) = (module.arena, &module.metadata, &module.constants);
        let mut globals = arena.list_for(module.globals.len());
        globals.extend(module.globals.ids().filter(|&id| module.globals[id].is_variable()));
        globals.extend(module.globals.ids().filter(|&id| module.globals[id].is_function()));
        let live_globals = || module.globals.items().iter().filter(|global| global.kind != GlobalKind::Removed);

        let mut walk = PostOrder::new(arena, metadata.nodes.len());
        let mut kinds = IdSet::new(arena, metadata.kinds.len());
        let attachments = live_globals().flat_map(|global| global.attachments);
        let attachments = attachments.chain(locals.iter().flat_map(|local| &local.attachments));
        let attached = attachments.map(|attachment| {
            kinds.insert(attachment.kind);
            &attachment.node
        });
        let named = metadata.named.iter().flat_map(|named| named.items);
        for &root in named.chain(attached).chain(locals.iter().flat_map(|local| &local.nodes)) {
            walk.visit(root, |node, n| metadata.child(node, n));
        }
        let mut nodes = walk.order;
        if !module.is_dxil() {
            // The strings are one record.
            let is_string = |node: &MdId| metadata.string(*node).is_some();
            let all = nodes.iter().copied();
            nodes = arena.collect(all.clone().filter(is_string).chain(all.filter(|node| !is_string(node))));
        }

        let wrapped = nodes.iter().filter_map(|&node| match metadata[node] {
            Node::Constant(constant) => Some(constant),
            _ => None,
        });
        let initializers = live_globals().filter_map(|global| global.initializer());
        let roots = arena.collect(initializers.clone().chain(wrapped.clone()));
        let mut constants = order_constants(&module.types, table, roots.iter().copied());

        let mut has_type = Table::filled(arena, false, module.types.count());
        let listed = module.attributes.lists().iter().flat_map(|groups| *groups).flat_map(|group| group.attributes);
        let in_attributes = listed.filter_map(|attribute| match *attribute {
            Attribute::Type(_, ty) => ty,
            _ => None,
        });
        // Some readers look these up whether or not they are used.
        let expected = [TypeId::VOID, TypeId::LABEL, TypeId::METADATA];
        let in_globals = live_globals().flat_map(|global| [global.ty, global.pointer]);
        let in_functions = locals.iter().flat_map(|local| local.types.iter().copied());
        in_globals.chain(in_functions).chain(in_attributes).chain(expected).for_each(|ty| has_type[ty] = true);
        constants.iter().flat_map(|&constant| types_of(table, constant)).for_each(|ty| has_type[ty] = true);
        // DXC starts with the types of the globals, of their initializers, of metadata, and of the constants in that.
        let mut first_types = arena.list();
        if module.is_dxil() {
            first_types.extend(globals.iter().map(|&global| module.globals[global].pointer));
            first_types.extend(initializers.map(|constant| table.ty(constant)).chain([TypeId::METADATA]));
            first_types.extend(wrapped.map(|constant| table.ty(constant)));
        }
        let types = order_types(module, &first_types, &has_type);
        let (type_numbers, mut leaf_numbers) = (positions(&types, module.types.count(), 0), arena.map());
        if module.is_dxil() {
            let mut order = DxcOrder::new(&module.types, table, &constants);
            order.use_all(&roots);
            constants = order.finish(&constants, &type_numbers);
            let numbered = constants.iter().zip(globals.len() as u32..);
            leaf_numbers.extend(numbered.filter_map(|(&constant, number)| Some((leaf_key(table, constant)?, number))));
        }

        let global_numbers = positions(&globals, module.globals.len(), 0);
        let mut value_numbers = positions(&constants, table.count(), globals.len());
        for row in table.rows_of(Op::Global) {
            value_numbers[row] = table.as_global(row).map_or(u32::MAX, |global| global_numbers[global]);
        }
        Self {
            type_numbers,
            leaf_numbers,
            node_numbers: positions(&nodes, metadata.nodes.len(), 0),
            global_numbers,
            value_numbers,
            types,
            globals,
            constants,
            nodes,
            kinds,
            stack_space: data_layout::stack_space(module.data_layout),
        }
    }

    /// The number that a function's first argument has.
    pub fn value_count(&self) -> u32 {
        (self.globals.len() + self.constants.len()) as u32
    }

    #[inline]
    pub fn ty(&self, ty: TypeId) -> u64 {
        self.type_numbers[ty].into()
    }

    #[inline]
    pub fn global(&self, global: GlobalId) -> u32 {
        self.global_numbers[global]
    }

    /// The number of a row of the module's constants.
    pub fn value(&self, constant: Value) -> u64 {
        self.value_numbers[constant].into()
    }

    pub fn node(&self, node: MdId) -> u64 {
        self.node_numbers[node].into()
    }

    /// One more than the node's number, or 0 for `null`.
    pub fn optional_node(&self, node: MdId) -> u64 {
        node.some().map_or(0, |node| self.node(node) + 1)
    }
}

/// The used types and all that they mention, each after its parts. Those of `first` come first.
fn order_types<'a>(module: &Module<'a>, first: &[TypeId], has_type: &Table<'a, TypeId, bool>) -> List<'a, TypeId> {
    let types: &Types<'a> = &module.types;
    let mut walk = PostOrder::new(module.arena, types.count());
    first
        .iter()
        .copied()
        .chain(has_type.ids().filter(|&ty| has_type[ty]))
        .for_each(|root| walk.visit(root, |ty, n| types.child(ty, n)));
    let numbers = positions(&walk.order, types.count(), 0);
    let is_after_parts = |&ty: &TypeId| (0..).map_while(|n| types.child(ty, n)).all(|part| numbers[part] < numbers[ty]);
    if walk.order.iter().all(is_after_parts) {
        return walk.order;
    }
    // A struct points to itself. Only a named struct may be referred to before its record, so cut the cycles there.
    let mut cut = PostOrder::new(module.arena, types.count());
    for &root in &walk.order {
        cut.visit(root, |ty, n| {
            types.child(ty, n).filter(|&part| types.space(ty).is_none() || types.struct_name(part).is_none())
        });
    }
    cut.order
}

/// Numbers the ids of `order` from `first` on, in a table of `len` entries.
fn positions<'a, K: crate::ir::Id>(order: &List<'a, K>, len: usize, first: usize) -> Table<'a, K, u32> {
    let mut numbers = Table::filled(order.allocator(), u32::MAX, len);
    order.iter().enumerate().for_each(|(position, &id)| numbers[id] = (first + position) as u32);
    numbers
}
