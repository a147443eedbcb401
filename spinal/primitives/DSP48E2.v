// AMD's DSP48E2, as its manual UG579 describes it, in the modes that the fabric uses: P = A * B + Z, where Z is zero,
// C, or PCIN shifted down by 17 bits. Simulations and proofs read this model. Synthesis takes the chip's own cell.
//
// Any other parameter stops the elaboration, and any other mode gives an unknown result. dsp_bench.sv compares it with
// the models of Yosys and of AMD.
module DSP48E2 #(
    parameter integer AREG = 1, ACASCREG = 1, BREG = 1, BCASCREG = 1, MREG = 1, PREG = 1,
    parameter integer CREG = 1, DREG = 1, ADREG = 1,
    parameter integer OPMODEREG = 1, ALUMODEREG = 1, INMODEREG = 1, CARRYINREG = 1, CARRYINSELREG = 1
) (
    input wire CLK,
    input wire [29:0] A,
    input wire [17:0] B,
    input wire [47:0] C, PCIN,
    input wire [8:0] OPMODE,
    input wire [3:0] ALUMODE,
    input wire [4:0] INMODE,
    input wire [2:0] CARRYINSEL,
    input wire CARRYIN, CEM, CEP, RSTM, RSTP,
    output wire [47:0] P, PCOUT
);
  generate
    if (AREG != 0 || ACASCREG != 0 || BREG != 0 || BCASCREG != 0 || CREG != 0 || DREG != 0 || ADREG != 0 ||
        OPMODEREG != 0 || ALUMODEREG != 0 || INMODEREG != 0 || CARRYINREG != 0 || CARRYINSELREG != 0 ||
        MREG > 1 || PREG > 1) begin : refused
      only_MREG_and_PREG_are_modelled parameters ();
    end
  endgenerate

  // OPMODE's fields choose the adder's four inputs. The product takes both X and Y.
  localparam [1:0] W_ZERO = 2'b00, X_PRODUCT = 2'b01, Y_PRODUCT = 2'b01;
  localparam [2:0] Z_ZERO = 3'b000, Z_C = 3'b011, Z_SHIFTED_PCIN = 3'b101;
  wire is_modelled = {OPMODE[8:7], OPMODE[3:0]} == {W_ZERO, Y_PRODUCT, X_PRODUCT} &&
      {ALUMODE, INMODE, CARRYINSEL, CARRYIN} == 0;

  // Both factors are signed, and A gives only its low 27 bits.
  wire [47:0] product = {{21{A[26]}}, A[26:0]} * {{30{B[17]}}, B};
  wire [47:0] m;
  wire [47:0] z = OPMODE[6:4] == Z_ZERO ? 48'd0 : OPMODE[6:4] == Z_C ? C :
      OPMODE[6:4] == Z_SHIFTED_PCIN ? {{17{PCIN[47]}}, PCIN[47:17]} : 48'bx;
  wire [47:0] sum = is_modelled ? m + z : 48'bx;

  generate
    if (MREG == 1) begin : with_m
      reg [47:0] held;
      always @(posedge CLK) if (RSTM) held <= 0; else if (CEM) held <= product;
      assign m = held;
    end else begin : without_m
      assign m = product;
    end
    if (PREG == 1) begin : with_p
      reg [47:0] held;
      always @(posedge CLK) if (RSTP) held <= 0; else if (CEP) held <= sum;
      assign P = held;
    end else begin : without_p
      assign P = sum;
    end
  endgenerate
  assign PCOUT = P;
endmodule
