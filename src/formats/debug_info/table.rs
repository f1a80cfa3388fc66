//! The kinds of debug-info node: name, record code, layout bits, and the fields in the order of the text form.
//!
//! A field is its name, its position in the record and its kind; then `always` if text never leaves it out, its
//! default if that is not zero, and the LLVM that brought it if that is after 15.

use super::Kind::*;
use super::Names::{
    Checksum, Convention, Emission, Encoding, Flags, Language, Macro, NameTable, SubprogramFlags, Tag, Virtuality,
};
use super::{Schema, Slot};

macro_rules! schemas {
    ($($name:ident $code:literal $header:literal {
        $($field:tt $at:literal $kind:ident $(($argument:expr))? $($always:ident)?
          $(= $default:literal)? $(@ $since:literal)?,)*
    })*) => {
        &[$(Schema::new($code, stringify!($name), $header, &[$(Slot {
            name: stringify!($field),
            at: $at,
            kind: $kind $(($argument))?,
            is_always_shown: !stringify!($($always)?).is_empty(),
            default: schemas!(@or_zero $($default)?),
            since: schemas!(@or_zero $($since)?),
        }),*])),*]
    };
    (@or_zero $number:literal) => { $number };
    (@or_zero) => { 0 };
}

/// Fortran's and Ada's own nodes, which are refused by name.
pub const FOREIGN: [(&str, u32); 4] =
    [("DIStringType", 41), ("DICommonBlock", 44), ("DISubrangeType", 48), ("DIFixedPointType", 49)];

pub const SHARED: &[Schema] = schemas! {
    DILocation 7 0 {
        line 1 Unsigned always, column 2 Unsigned, scope 3 Scope always, inlinedAt 4 Node, isImplicitCode 5 Bool @15,
        atomGroup 6 Unsigned @21, atomRank 7 Unsigned @21,
    }
    DILexicalBlock 22 0 { scope 1 Node always, file 2 Node, line 3 Unsigned, column 4 Unsigned, }
    DILexicalBlockFile 23 0 { scope 1 Node always, file 2 Node, discriminator 3 Unsigned always, }
    GenericDINode 12 0 { tag 1 Named(Tag) always, version 2 Unspelled, header 3 Text, operands 4 Nodes, }
    DIObjCProperty 30 0 {
        name 1 Text, file 2 Node, line 3 Unsigned, setter 4 Text, getter 5 Text, attributes 6 Unsigned, type 7 Node,
    }
};

pub const DXIL: &[Schema] = schemas! {
    DIExpression 29 0 { operations 1 Operations, }
    DILocalVariable 28 0 {
        tag 1 Named(Tag) always, name 3 Text, arg 7 Unsigned, scope 2 Node always, file 4 Node, line 5 Unsigned,
        type 6 Node, flags 8 Bits(Flags),
    }
    DIDerivedType 17 0 {
        tag 1 Named(Tag) always, name 2 Text, scope 5 Node, file 3 Node, line 4 Unsigned, baseType 6 Node always,
        size 7 Unsigned, align 8 Unsigned, offset 9 Unsigned, flags 10 Bits(Flags), extraData 11 Node,
    }
    DICompositeType 18 0 {
        tag 1 Named(Tag) always, name 2 Text, scope 5 Node, file 3 Node, line 4 Unsigned, baseType 6 Node,
        size 7 Unsigned, align 8 Unsigned, offset 9 Unsigned, flags 10 Bits(Flags), elements 11 Node,
        runtimeLang 12 Named(Language), vtableHolder 13 Node, templateParams 14 Node, identifier 15 Text,
    }
    DISubprogram 21 0 {
        name 2 Text, linkageName 3 Text, scope 1 Node always, file 4 Node, line 5 Unsigned, type 6 Node,
        isLocal 7 Bool always, isDefinition 8 Bool always = 1, scopeLine 9 Unsigned, containingType 10 Node,
        virtuality 11 Named(Virtuality), virtualIndex 12 Unsigned, flags 13 Bits(Flags), isOptimized 14 Bool always,
        function 15 Node, templateParams 16 Node, declaration 17 Node, variables 18 Node,
    }
    DISubroutineType 19 0 { flags 1 Bits(Flags), types 2 Node always, }
    DISubrange 13 0 { count 1 Signed always, lowerBound 2 Rotated, }
    DIEnumerator 14 0 { name 2 Text always, value 1 Rotated always, }
    DIBasicType 15 0 {
        tag 1 Named(Tag) = 0x24, name 2 Text, size 3 Unsigned, align 4 Unsigned, encoding 5 Named(Encoding),
    }
    DIFile 16 0 { filename 1 Text always, directory 2 Text always, }
    DICompileUnit 20 0 {
        language 1 Named(Language) always, file 2 Node always, producer 3 Text, isOptimized 4 Bool always,
        flags 5 Text, runtimeVersion 6 Unsigned always, splitDebugFilename 7 Text, emissionKind 8 Unsigned always,
        enums 9 Node, retainedTypes 10 Node, subprograms 11 Node, globals 12 Node, imports 13 Node, dwoId 14 Unsigned,
    }
    DINamespace 24 0 { name 3 Text, scope 1 Node always, file 2 Node, line 4 Unsigned, }
    DITemplateTypeParameter 25 0 { name 1 Text, type 2 Node always, }
    DITemplateValueParameter 26 0 { tag 1 Named(Tag) = 0x30, name 2 Text, type 3 Node, value 4 Node always, }
    DIGlobalVariable 27 0 {
        name 2 Text, linkageName 3 Text, scope 1 Node always, file 4 Node, line 5 Unsigned, type 6 Node,
        isLocal 7 Bool always, isDefinition 8 Bool always = 1, variable 9 Node, declaration 10 Node,
    }
    DIImportedEntity 31 0 { tag 1 Named(Tag) always, name 5 Text, scope 2 Node always, entity 3 Node, line 4 Unsigned, }
    DIModule 32 0 { scope 1 Node always, name 2 Text always, configMacros 3 Text, includePath 4 Text, isysroot 5 Text, }
};

pub const MODERN: &[Schema] = schemas! {
    DIExpression 29 6 { operations 1 Operations, }
    DILocalVariable 28 2 {
        name 2 Text, arg 6 Unsigned, scope 1 Node always, file 3 Node, line 4 Unsigned, type 5 Node,
        flags 7 Bits(Flags), align 8 Unsigned, annotations 9 Node,
    }
    DIAssignID 47 0 {}
    DIDerivedType 17 0 {
        tag 1 Named(Tag) always, name 2 Text, scope 5 Node, file 3 Node, line 4 Unsigned, baseType 6 Node always,
        size 7 Size(1), align 8 Unsigned, offset 9 Size(1), flags 10 Bits(Flags), extraData 11 Node,
        dwarfAddressSpace 12 Optional, annotations 13 Node, ptrAuth 14 Unspelled @19,
    }
    DICompositeType 18 2 {
        tag 1 Named(Tag) always, name 2 Text, scope 5 Node, file 3 Node, line 4 Unsigned, baseType 6 Node,
        size 7 Size(2), align 8 Unsigned, offset 9 Size(2), num_extra_inhabitants 22 Unsigned @20,
        flags 10 Bits(Flags), elements 11 Node, runtimeLang 12 Named(Language), vtableHolder 13 Node,
        templateParams 14 Node, identifier 15 Text, discriminator 16 Node, dataLocation 17 Node, associated 18 Node,
        allocated 19 Node, rank 20 Bound, annotations 21 Node, specification 23 Node @20,
        enumKind 24 Unsigned = 0xffff_ffff @21, bitStride 25 Node @21,
    }
    DISubprogram 21 6 {
        name 2 Text, linkageName 3 Text, scope 1 Node always, file 4 Node, line 5 Unsigned, type 6 Node,
        scopeLine 7 Unsigned, containingType 8 Node, virtualIndex 10 Unsigned, thisAdjustment 16 Signed,
        flags 11 Bits(Flags), spFlags 9 Bits(SubprogramFlags) always = 8, unit 12 Node, templateParams 13 Node,
        declaration 14 Node, retainedNodes 15 Node, thrownTypes 17 Node, annotations 18 Node, targetFuncName 19 Text,
        keyInstructions 20 Bool @21,
    }
    DISubroutineType 19 2 { flags 1 Bits(Flags), cc 3 Named(Convention), types 2 Node always, }
    DISubrange 13 4 { count 1 Bound, lowerBound 2 Bound, upperBound 3 Bound, stride 4 Bound, }
    DIGenericSubrange 45 0 { count 1 Node, lowerBound 2 Node, upperBound 3 Node, stride 4 Node, }
    DIEnumerator 14 4 { name 2 Text always, value 3 Wide always, isUnsigned 0 Bit(1), }
    DIBasicType 15 0 {
        tag 1 Named(Tag) = 0x24, name 2 Text, size 3 Size(1), align 4 Unsigned, dataSize 8 Unsigned @22,
        encoding 5 Named(Encoding), num_extra_inhabitants 7 Unsigned @20, flags 6 Bits(Flags),
    }
    DIFile 16 0 {
        filename 1 Text always, directory 2 Text always, checksumkind 3 Named(Checksum), checksum 4 Text,
        source 5 Text @15,
    }
    DICompileUnit 20 0 {
        language 1 Named(Language) always, sourceLanguageName 1 LanguageName @22, sourceLanguageVersion 22 Unsigned @22,
        file 2 Node always, producer 3 Text, isOptimized 4 Bool always,
        flags 5 Text, runtimeVersion 6 Unsigned always, splitDebugFilename 7 Text,
        emissionKind 8 Named(Emission) always, enums 9 Node, retainedTypes 10 Node, subprograms 11 Unspelled,
        globals 12 Node, imports 13 Node, macros 15 Node, dwoId 14 Unsigned, splitDebugInlining 16 Bool = 1,
        debugInfoForProfiling 17 Bool, nameTableKind 18 Named(NameTable), rangesBaseAddress 19 Bool, sysroot 20 Text,
        sdk 21 Text,
    }
    DINamespace 24 0 { name 2 Text, scope 1 Node always, exportSymbols 0 Bit(1), }
    DITemplateTypeParameter 25 0 { name 1 Text, type 2 Node always, defaulted 3 Bool, }
    DITemplateValueParameter 26 0 {
        tag 1 Named(Tag) = 0x30, name 2 Text, type 3 Node, defaulted 4 Bool, value 5 Node always,
    }
    DIGlobalVariable 27 4 {
        name 2 Text, linkageName 3 Text, scope 1 Node always, file 4 Node, line 5 Unsigned, type 6 Node,
        isLocal 7 Bool always, isDefinition 8 Bool always = 1, declaration 9 Node, templateParams 10 Node,
        align 11 Unsigned, annotations 12 Node,
    }
    DIGlobalVariableExpression 37 0 { var 1 Node always, expr 2 Node always, }
    DIImportedEntity 31 0 {
        tag 1 Named(Tag) always, name 5 Text, scope 2 Node always, entity 3 Node, file 6 Node, line 4 Unsigned,
        elements 7 Node,
    }
    DIModule 32 0 {
        scope 2 Node always, name 3 Text always, configMacros 4 Text, includePath 5 Text, apinotes 6 Text, file 1 Node,
        line 7 Unsigned, isDecl 8 Bool,
    }
    DIMacro 33 0 { type 1 Named(Macro) always, line 2 Unsigned, name 3 Text always, value 4 Text, }
    DIMacroFile 34 0 { type 1 Named(Macro) = 3, line 2 Unsigned, file 3 Node always, nodes 4 Node, }
    DILabel 40 0 {
        scope 1 Node always, name 2 Text always, file 3 Node always, line 4 Unsigned always, column 5 Unsigned @21,
        isArtificial 0 Bit(1) @21, coroSuspendIdx 6 Unsigned = 0xffff_ffff_ffff_ffff @21,
    }
};
