/// Name: power-of-two-mask
/// Pre: isPowerOf2(C) && hasOneUse(%a) && isKnownNonNegative(%x)
/// %a = srem %x, C
/// %r = icmp eq %a, 0
///   =>
/// %m = and %x, C - 1
/// %r = icmp eq %m, 0
static Value *foldPowerOfTwoMask(Instruction &I, IRBuilderBase &Builder,
                                 const SimplifyQuery &Q) {
  Value *X;
  const APInt *C;
  if (!match(&I, m_SpecificICmp(ICmpInst::ICMP_EQ,
                                m_OneUse(m_SRem(m_Value(X), m_APInt(C))),
                                m_SpecificInt(0))))
    return nullptr;
  if (!C->isPowerOf2())
    return nullptr;
  if (!isKnownNonNegative(X, Q) || mayReadUndefTwice(X, Q))
    return nullptr;

  Value *M = Builder.CreateAnd(X, ConstantInt::get(X->getType(), *C - 1));
  return Builder.CreateICmpEQ(M, Constant::getNullValue(X->getType()));
}
