package scotopic.arithmetic

import spinal.core._

/** The last `length` cycles of an event. No pipeline here stalls, so these drive every stage's enable. */
class Timeline(event: Bool, length: Int) extends Area {
  val past = Reg(Bits(length bits)).init(0)
  past := (past ## event).resize(length)

  /** The event happened `age` cycles ago. */
  def apply(age: Int): Bool = if (age == 0) event else past(age - 1)

  /** Carries a value from the stage of age `from` to that of age `to`. */
  def carry[T <: Data](value: T, from: Int, to: Int): T = stages(value, from, to).last

  /** The registers that do so. */
  def stages[T <: Data](value: T, from: Int, to: Int): Seq[T] =
    (from until to).scanLeft(value)((held, age) => RegNextWhen(held, apply(age))).tail
}
