package scotopic.arithmetic

import spinal.core._

/** A register that steers a whole word into a carry chain. Each limb has a copy, so none has many loads. */
object LimbMask {
  private val limbBits = 32

  /** A mask of `bits` bits, each of which is what `next` was a cycle ago. */
  def apply(next: Bool, bits: Int): UInt = Cat(Slice.cut(bits, limbBits).map { limb =>
    val copy = new Replica().addAttribute("keep_hierarchy", "yes")
    copy.io.d := next
    copy.io.q #* limb.bits
  }).asUInt
}

/** A flip-flop that synthesis cannot merge with its equals. */
class Replica extends Component {
  val io = new Bundle {
    val d = in(Bool())
    val q = out(Bool())
  }
  io.q := RegNext(io.d)
}
