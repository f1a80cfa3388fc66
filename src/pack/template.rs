//! Templates: all that a record says that does not depend on its place in a file.
//!
//! A template is a list of fields. Where a record has the number of a type, a constant or a function, its template
//! refers to the template of that thing. Where it has the number of a value or a block, its template has a slot, which
//! each use of the template fills with the distance to a row. So one added constant changes no other row.

use std::ops::Range;

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name { #[default] $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// In the order of their numbers in the format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

numbered! {
    /// What a row with this template does. Its *argument* is the template's first hidden literal.
    Kind {
        /// Writes its fields.
        Record,
        /// Writes its fields, and is numbered by their offset in the part.
        Data,
        /// Ends the file.
        End,
        /// Starts a container. The argument is its number of parts.
        Container,
        EndContainer,
        /// Starts a part. The fields are its tag.
        Part,
        /// Copies as many of the file's own bytes as the argument says.
        Verbatim,
        /// Inflates a stream from the file's own bytes.
        Deflated,
        /// Stands for a row that comes later.
        Forward,
        /// Gives the [`Self::Forward`] in its slot the number of the row before it.
        Link,

        /// Writes a temporary register of DXBC, and has its number: the argument, or that of its first slot's row.
        Temporary,

        /// Starts LLVM bitcode. The bytes of the argument are the widths of indices.
        Bitcode,
        /// Writes the head of a block, but for its length.
        BeginBlock,
        EndBlock,
        /// A [`Self::BeginBlock`] for a function.
        Function,
        Argument,
        /// Starts a basic block.
        Label,
        /// An instruction with a result.
        Value,
        /// An instruction without one.
        Effect,
        /// The metadata of the instruction before it, to be written at [`Self::Attachments`].
        Attachment,
        Type,
        AttributeGroup,
        AttributeList,
        /// A global variable or function. The fields are its entry in the symbol table.
        Symbol,
        Metadata,
        Constant,
        /// A constant whose type is an integer or a vector of them.
        Integer,
        /// Writes the definitions of the kind whose number is the argument.
        Definitions,
        /// Writes the constants, which are in LLVM's order instead of that of first use.
        SortedConstants,
        /// Writes the symbols in the order of their names.
        SortedSymbols,
        Attachments,

        /// Starts a SPIR-V module.
        Spirv,
        /// A type, constant or variable.
        Global,
        Name,
        Decoration,
        /// An instruction that defines a block. Labels take their ids at a cursor of their own.
        SpirvLabel,
        /// Puts the cursor after the id of its one field.
        SeekAfter,
        SeekBefore,
        /// Takes the cursor back to where it was before the last seek.
        SeekBack,
        /// Leaves as many ids unused before the next as the argument says.
        Gap,
        /// Writes a run of the globals, names or decorations, which are in the order of their ids.
        Run,
    }
}

numbered! {
    /// Where the number of a field comes from.
    Role {
        /// It is the field's value.
        Literal,
        /// It is the count of the visible fields that follow.
        Length,
        /// It is that of the template in the value, which this use defines if nothing has yet.
        Use,
        /// The same, but something else defines it.
        Mention,
        /// A hidden [`Self::Use`] of a template that is written before this one, unless it has just been.
        Prefix,
        /// It is that of a row, whose class is the value.
        Slot,
        /// It is that of this template or row.
        Own,
        /// It is in the [`Register`] of the value.
        Register,
    }
}

numbered! {
    /// How a number is changed before it is written.
    Form {
        Plain,
        PlusOne,
        /// Counted back from the number of the next value.
        Relative,
        /// The same, with a sign in the lowest bit.
        Signed,
        /// Written when the part ends, as a word.
        Late,
        /// Relative, and used before the template's other fields are: LLVM's records do not all list their operands in
        /// the order that it numbers them in.
        RelativeFirst,
    }
}

numbered! {
    /// Numbers that a reader keeps track of.
    Register {
        Zero,
        /// The size of the part in words.
        PartWords,
        /// The size of the part, less a program's header.
        ProgramBytes,
        TypeCount,
        BlockCount,
        /// The number of the basic block after this one.
        NextBlock,
        /// What the attachment, name or decoration that is being written belongs to.
        Subject,
        /// One more than the highest id.
        Bound,
    }
}

/// How a field is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// Not at all.
    #[default]
    Hidden,
    /// In 1 to 32 bits.
    Fixed(u8),
    /// In chunks of 2 to 32 bits.
    Vbr(u8),
    /// A character, as its position in LLVM's alphabet of 64.
    Char6,
    /// In one of the widths that [`Kind::Bitcode`] sets, which follow the size of a table.
    Index(u8),
}

/// How many widths [`Encoding::Index`] has.
pub const INDEX_WIDTHS: usize = 8;
/// Rows have a class below this, which roughly says what type their result has.
pub const CLASSES: usize = 64;
/// Templates refer to one another at most this deep.
pub const MAX_HEIGHT: u8 = 32;
pub const MAX_TEMPLATES: usize = 1 << 22;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    pub role: Role,
    pub form: Form,
    pub encoding: Encoding,
    pub value: u64,
}

impl Field {
    /// All but the value, as one number. It is never zero.
    pub fn tag(&self) -> u32 {
        let encoding = match self.encoding {
            Encoding::Hidden => 1,
            Encoding::Fixed(width) => 1 + width,
            Encoding::Vbr(width) => 32 + width,
            Encoding::Char6 => 65,
            Encoding::Index(which) => 66 + which,
        };
        (self.form as u32) << 10 | (self.role as u32) << 7 | u32::from(encoding)
    }

    /// The inverse of [`Self::tag`].
    pub fn of_tag(tag: u32) -> Option<Self> {
        let encoding = match tag as u8 & 127 {
            1 => Encoding::Hidden,
            code @ 2..=33 => Encoding::Fixed(code - 1),
            code @ 34..=64 => Encoding::Vbr(code - 32),
            65 => Encoding::Char6,
            code @ 66..=73 => Encoding::Index(code - 66),
            _ => return None,
        };
        Some(Self {
            role: Role::ALL[tag as usize >> 7 & 7],
            form: *Form::ALL.get(tag as usize >> 10)?,
            encoding,
            value: 0,
        })
    }

    /// The template that the field refers to, if any.
    pub fn child(&self) -> Option<u32> {
        matches!(self.role, Role::Use | Role::Mention | Role::Prefix).then_some(self.value as u32)
    }
}

#[derive(Clone)]
pub struct Template {
    pub kind: Kind,
    pub class: u8,
    /// The length of the longest chain of references from here.
    pub height: u8,
    fields: Range<u32>,
}

/// Templates, each after those that it refers to.
#[derive(Default)]
pub struct Table {
    pub templates: Vec<Template>,
    fields: Vec<Field>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.templates.len()
    }

    pub fn get(&self, id: u32) -> &Template {
        &self.templates[id as usize]
    }

    pub fn fields(&self, id: u32) -> &[Field] {
        let Range { start, end } = self.get(id).fields;
        &self.fields[start as usize..end as usize]
    }

    #[cfg(feature = "batch")]
    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    /// Adds a template, and gives its id.
    pub fn push(&mut self, kind: Kind, class: u8, fields: &[Field]) -> u32 {
        let heights = fields.iter().filter_map(Field::child).map(|child| self.get(child).height.saturating_add(1));
        let (height, start) = (heights.max().unwrap_or(0), self.fields.len() as u32);
        self.fields.extend_from_slice(fields);
        self.templates.push(Template { kind, class, height, fields: start..self.fields.len() as u32 });
        self.len() as u32 - 1
    }
}

/// A piece of a file. A row is the token of its template, and then one for each slot, from the last to the first.
///
/// From the top it has: a bit that is set for a template, a clear bit, a class in six bits, and then the template's id,
/// or the distance from the slot back to the row that fills it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Token(u32);

impl Token {
    const ROW: u8 = 0x80;

    pub fn row(class: u8, template: u32) -> Self {
        Self(u32::from(Self::ROW | class) << 24 | template)
    }

    pub fn slot(class: u8, distance: usize) -> Self {
        Self(u32::from(class) << 24 | distance as u32)
    }

    #[inline]
    pub fn is_row(self) -> bool {
        self.head() >= Self::ROW
    }

    /// The top byte, which tells rows from slots and classes from one another.
    #[inline]
    pub fn head(self) -> u8 {
        (self.0 >> 24) as u8
    }

    /// The head of a row of `class`.
    #[inline]
    pub fn row_head(class: u8) -> u8 {
        Self::ROW | class
    }

    #[inline]
    pub fn class(self) -> u8 {
        self.head() % CLASSES as u8
    }

    #[inline]
    pub fn template(self) -> u32 {
        self.0 & 0xff_ffff
    }

    #[inline]
    pub fn distance(self) -> usize {
        self.template() as usize
    }

    /// The distance of a slot, or zero for a row.
    #[inline]
    pub fn reach(self) -> usize {
        std::hint::select_unpredictable(self.is_row(), 0, self.distance())
    }
}
