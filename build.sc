import mill._
import mill.scalalib._
import mill.scalalib.scalafmt.ScalafmtModule

object spinal extends ScalaModule with ScalafmtModule {
  private val spinalVersion = "1.14.2"

  def scalaVersion = "2.13.16"
  def scalacOptions = Seq("-deprecation", "-feature", "-language:reflectiveCalls", "-Wunused:imports", "-Werror")
  def ivyDeps = Agg(
    ivy"com.github.spinalhdl::spinalhdl-core:$spinalVersion",
    ivy"com.github.spinalhdl::spinalhdl-lib:$spinalVersion",
    ivy"org.tomlj:tomlj:1.1.1"
  )
  def scalacPluginIvyDeps = Agg(ivy"com.github.spinalhdl::spinalhdl-idsl-plugin:$spinalVersion")
  def mainClass = Some("scotopic.Generate")

  object test extends ScalaTests with TestModule.ScalaTest with ScalafmtModule {
    def ivyDeps = Agg(ivy"org.scalatest::scalatest:3.2.19")
  }
}
