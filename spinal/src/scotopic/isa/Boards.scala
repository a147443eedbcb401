package scotopic.isa

/** The configurations, and where the fabric appears to the processor. */
object Boards extends Description("boards.toml") {
  val registers: Long = toml.getLong("chips.zynqmp.registers")
  val interrupt: Int = int("chips.zynqmp.interrupt")

  def config(name: String): Config = {
    require(keys("configs")(name), s"boards.toml has no configuration named $name")
    Config(int(s"configs.$name.width"), int(s"configs.$name.cores"), int(s"configs.$name.global_words"))
  }
}

/** The size of one fabric. */
case class Config(width: Int, cores: Int, globalWords: Int) {
  require(width % Isa.beatBits == 0 && width > Isa.beatBits, "a word is two or more whole beats")
  require(cores <= Isa.run("cores").width, "a command cannot name that many cores")

  val beatsPerWord: Int = width / Isa.beatBits
  val rowAddressBits: Int = spinal.core.log2Up(Seq(globalWords, Isa.programRows, Isa.dataWords).max)
}
