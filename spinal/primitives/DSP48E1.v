// AMD's DSP48E1, as its manual UG479 describes it. In the modes that the fabric uses, it is a DSP48E2 whose multiplier
// takes 25 bits of A, and whose adder has no fourth input.
module DSP48E1 #(
    parameter integer AREG = 1, ACASCREG = 1, BREG = 1, BCASCREG = 1, MREG = 1, PREG = 1,
    parameter integer CREG = 1, DREG = 1, ADREG = 1,
    parameter integer OPMODEREG = 1, ALUMODEREG = 1, INMODEREG = 1, CARRYINREG = 1, CARRYINSELREG = 1
) (
    input wire CLK,
    input wire [29:0] A,
    input wire [17:0] B,
    input wire [47:0] C, PCIN,
    input wire [6:0] OPMODE,
    input wire [3:0] ALUMODE,
    input wire [4:0] INMODE,
    input wire [2:0] CARRYINSEL,
    input wire CARRYIN, CEM, CEP, RSTM, RSTP,
    output wire [47:0] P, PCOUT
);
  DSP48E2 #(
      .AREG(AREG), .ACASCREG(ACASCREG), .BREG(BREG), .BCASCREG(BCASCREG), .MREG(MREG), .PREG(PREG), .CREG(CREG),
      .DREG(DREG), .ADREG(ADREG), .OPMODEREG(OPMODEREG), .ALUMODEREG(ALUMODEREG), .INMODEREG(INMODEREG),
      .CARRYINREG(CARRYINREG), .CARRYINSELREG(CARRYINSELREG)
  ) wider (
      .CLK(CLK), .A({{5{A[24]}}, A[24:0]}), .B(B), .C(C), .PCIN(PCIN), .OPMODE({2'b00, OPMODE}), .ALUMODE(ALUMODE),
      .INMODE(INMODE), .CARRYINSEL(CARRYINSEL), .CARRYIN(CARRYIN), .CEM(CEM), .CEP(CEP), .RSTM(RSTM), .RSTP(RSTP),
      .P(P), .PCOUT(PCOUT)
  );
endmodule
