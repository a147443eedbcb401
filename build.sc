import mill._
import mill.scalalib._
import mill.scalalib.scalafmt.ScalafmtModule

object spinal extends ScalaModule with ScalafmtModule {
  private val spinalVersion = "1.14.2"

  def scalaVersion = "2.13.16"
  def scalacOptions = Seq("-deprecation", "-feature", "-language:reflectiveCalls", "-Wunused:imports", "-Werror")
  def ivyDeps = Agg(
    mvn"com.github.spinalhdl::spinalhdl-core:$spinalVersion",
    mvn"com.github.spinalhdl::spinalhdl-lib:$spinalVersion",
    mvn"org.tomlj:tomlj:1.1.1"
  )
  def scalacPluginIvyDeps = Agg(mvn"com.github.spinalhdl::spinalhdl-idsl-plugin:$spinalVersion")
  def mainClass = Some("scotopic.Generate")
}
