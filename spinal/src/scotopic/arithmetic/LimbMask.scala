package scotopic.arithmetic

import spinal.core._

/** A register that steers a whole word into a carry chain. Each limb has a copy, so none has many loads. */
object LimbMask {
  private val limbBits = 32

  /** A mask of `bits` bits, each of which is what `next` was a cycle ago. */
  def apply(next: Bool, bits: Int): UInt = Cat(Slice.cut(bits, limbBits).map(new Replica().of(next) #* _.bits)).asUInt
}

/** Zeroes registers a cycle after `scrub`, through their reset pins. Call it after their other assignments. */
object Scrub {
  def apply(scrub: Bool, registers: BaseType*): Unit =
    when(new Scrubber().of(scrub))(registers.foreach(it => it := it.getZero))
}

/** The proofs tell it by its name from a replica that may carry data. */
class Scrubber extends Replica

/** A flip-flop that synthesis cannot merge with its equals. */
class Replica extends Component {
  val io = new Bundle {
    val d = in(Bool())
    val q = out(Bool())
  }
  io.q := RegNext(io.d)
  addAttribute("keep_hierarchy", "yes")

  def of(next: Bool): Bool = {
    io.d := next
    io.q
  }
}
