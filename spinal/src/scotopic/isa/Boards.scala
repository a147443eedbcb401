package scotopic.isa

/** The configurations and their chips. */
object Boards extends Description("boards.toml") {
  private def chipOf(config: String): String =
    Option(toml.getString(s"configs.$config.board"))
      .fold(chipOf(toml.getString("default.config")))(board => toml.getString(s"boards.$board.chip"))

  /** Where the fabric appears to the processor on the default configuration's chip. */
  val registers: Long = toml.getLong(s"chips.${chipOf(toml.getString("default.config"))}.registers")
  val interrupt: Int = int(s"chips.${chipOf(toml.getString("default.config"))}.interrupt")

  def config(name: String): Config = {
    require(keys("configs")(name), s"boards.toml has no configuration named $name")
    val Seq(width, cores, globalWords) = Seq("width", "cores", "global_words").map(key => int(s"configs.$name.$key"))
    val chip = s"chips.${chipOf(name)}"
    Config(width, cores, globalWords, toml.getString(s"$chip.family"), int(s"$chip.port_bits"))
  }
}

/** The size of one fabric, and what it needs to know of its chip. */
case class Config(width: Int, cores: Int, globalWords: Int, family: String, portBits: Int) {
  require(width % Isa.beatBits == 0 && width > Isa.beatBits, "a word is two or more whole beats")
  require(cores <= Isa.run("cores").width, "a command cannot name that many cores")

  val beatsPerWord: Int = width / Isa.beatBits
  val rowAddressBits: Int = spinal.core.log2Up(Seq(globalWords, Isa.programRows, Isa.dataWords).max)
}
