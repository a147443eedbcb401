package scotopic.isa

import spinal.core._

/** A run of bits in an instruction, an operand or a command. */
case class Field(low: Int, width: Int) {
  def mask: BigInt = ((BigInt(1) << width) - 1) << low
  def of(word: Bits): Bits = word(low, width bits)
}

/** One operation of an instruction or command word. */
case class Operation(bits: Int, opcodeField: Field, opcode: Int, fields: Map[String, Field]) {
  private val reserved = ((BigInt(1) << bits) - 1) & ~fields.values.foldLeft(opcodeField.mask)(_ | _.mask)

  def apply(field: String): Field = fields(field)

  /** The word has this opcode, whatever else it holds. */
  def selectedBy(word: Bits): Bool = opcodeField.of(word) === opcode

  def reservedIn(word: Bits): Seq[Bool] = (0 until bits).filter(reserved.testBit).map(word(_))

  /** The word has this opcode and no reserved bit set. */
  def matches(word: Bits): Bool = selectedBy(word) && (word & B(reserved, bits bits)) === 0
}

/** A set of named codes. */
case class Codes(codes: Map[String, Int]) {
  val width: Int = log2Up(codes.values.max + 1)
  def apply(name: String): Bits = B(codes(name), width bits)
}

/** The instruction set. */
object Isa extends Description("microcode/isa/isa.toml") {
  private def field(key: String): Field =
    Field(toml.getArray(key).getLong(0).toInt, toml.getArray(key).getLong(1).toInt)
  private def numbers(table: String): Map[String, Int] =
    keys(table).map(key => key -> int(s"$table.$key")).toMap
  private def operation(kind: String, name: String): Operation = {
    val path = s"$kind.ops.$name"
    val fields = keys(s"$path.fields").map(key => key -> field(s"$path.fields.$key")).toMap
    Operation(int(s"$kind.bits"), field(s"$kind.opcode"), int(s"$path.opcode"), fields)
  }

  val id: Int = int("fabric.id")
  val dataWords: Int = int("core.data_words")
  val programInstructions: Int = int("core.program_instructions")
  val callDepth: Int = int("core.call_depth")
  val issueQueue: Int = int("core.issue_queue")
  val scaleBits: Int = int("core.scale_bits")
  val guardBits: Int = int("core.guard_bits")
  val lanes: Int = int("core.lanes")
  val laneBits: Int = int("core.lane_bits")
  val dataPorts: Int = int("dma.data_ports")
  val stripeRows: Int = int("dma.stripe_rows")
  val portStripes: Int = int("dma.port_stripes")
  val lookahead: Int = int("dma.lookahead")
  val pendingWrites: Int = int("dma.pending_writes")
  val instructionBits: Int = int("instruction.bits")

  /** A command fills one beat of a DMA port. */
  val beatBits: Int = int("command.bits")
  val dataAddressBits: Int = log2Up(dataWords)
  val programRows: Int = programInstructions * instructionBits / beatBits

  /** p, the low bits of 1/p, and its remaining bits. */
  val modulusRows: Int = 3

  val operandOffset: Field = field("operand.offset")
  val operandBase: Field = field("operand.base")

  val base: Codes = Codes(numbers("enums.base"))
  val finish: Codes = Codes(numbers("enums.finish"))
  val space: Codes = Codes(numbers("enums.space"))
  val status: Codes = Codes(numbers("enums.status"))

  val mac: Operation = operation("instruction", "mac")
  val add: Operation = operation("instruction", "add")
  val sub: Operation = operation("instruction", "sub")
  val call: Operation = operation("instruction", "call")
  val ret: Operation = operation("instruction", "ret")
  val index: Operation = operation("instruction", "index")
  val copy: Operation = operation("command", "copy")
  val run: Operation = operation("command", "run")

  /** The bits of a beat's index in the DMA window. */
  val beatIndexBits: Int = copy("source").width

  /** The core timing that the simulator assumes, if it has any for this width. */
  def timing(width: Int): Option[Map[String, Int]] =
    Option.when(toml.isTable(s"timing.$width"))(numbers(s"timing.$width"))
}
