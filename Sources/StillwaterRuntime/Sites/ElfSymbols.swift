#if os(Linux)
  import CInterpose
  import Glibc

  extension SymbolTable.Entry {
    /// The functions and variables in an ELF file's symbol table. `dladdr` knows only those that a file
    /// exports. The file stays mapped, since the entries point to its names.
    static func all(in image: Toolchain.Image, onlyWritable: Bool) -> [SymbolTable.Entry] {
      let file = open(image.path, O_RDONLY | O_CLOEXEC)
      guard file >= 0 else { return [] }
      defer { close(file) }
      guard let bytes = mmap(nil, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0),
        bytes != MAP_FAILED
      else { return [] }
      func array<Element>(at offset: UInt64, count: Int) -> UnsafeBufferPointer<Element> {
        .init(start: (bytes + Int(offset)).assumingMemoryBound(to: Element.self), count: count)
      }

      let header = bytes.load(as: Elf64_Ehdr.self)
      let sections: UnsafeBufferPointer<Elf64_Shdr> = array(
        at: header.e_shoff, count: Int(header.e_shnum))
      // A stripped file still has what it exports.
      let tables = [SHT_SYMTAB, SHT_DYNSYM].flatMap { type in sections.filter { $0.sh_type == type }
      }
      guard let table = tables.first else { return [] }
      let names = bytes + Int(sections[Int(table.sh_link)].sh_offset)
      let symbols: UnsafeBufferPointer<Elf64_Sym> = array(
        at: table.sh_offset, count: Int(table.sh_size) / MemoryLayout<Elf64_Sym>.size)
      let bias = header.e_type == ET_EXEC ? 0 : image.base
      let sectionNames = bytes + Int(sections[Int(header.e_shstrndx)].sh_offset)
      let writable = sections.indices.filter {
        let name = (sectionNames + Int(sections[$0].sh_name)).assumingMemoryBound(to: CChar.self)
        return [".data", ".bss"].contains(String(cString: name))
      }
      return symbols.compactMap { symbol in
        guard !onlyWritable || writable.contains(Int(symbol.st_shndx)) else { return nil }
        let type = Int32(symbol.st_info & 0xf)
        guard type == STT_FUNC || type == STT_OBJECT, symbol.st_shndx != 0, symbol.st_size != 0
        else {
          return nil
        }
        return SymbolTable.Entry(
          start: bias + UInt(symbol.st_value), size: UInt(symbol.st_size),
          name: (names + Int(symbol.st_name)).assumingMemoryBound(to: CChar.self))
      }
    }
  }
#endif
