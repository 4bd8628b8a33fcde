// What the folds need beyond LLVM's own matchers and analyses. A file of folds
// gets the parts that it names. A part uses only those before it.

#include "llvm/ADT/APSInt.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/KnownFPClass.h"

using namespace llvm;
using namespace llvm::PatternMatch;

// part: m_Where
namespace {
template <typename TestTy> struct Where_match {
  TestTy Test;
  bool match(Value *V) const { return Test(V); }
};
} // namespace

/// Matches a value for which Test gives true.
template <typename TestTy> static Where_match<TestTy> m_Where(TestTy Test) {
  return {Test};
}

// part: m_ByteOffset
/// `m_PtrAdd` reads the first index even of a `getelementptr` that has none.
template <typename PtrTy, typename OffsetTy>
static auto m_ByteOffset(const PtrTy &Ptr, const OffsetTy &Offset) {
  return m_CombineAnd(m_GEP(m_Value(), m_Value()), m_PtrAdd(Ptr, Offset));
}

// part: m_ExactCmp
namespace {
template <typename LHS, typename RHS, bool Commutable> struct ExactCmp_match {
  CmpInst::Predicate Pred;
  LHS L;
  RHS R;

  bool match(Value *V) const {
    auto *Cmp = dyn_cast<CmpInst>(V);
    if (!Cmp)
      return false;
    Value *Op0 = Cmp->getOperand(0), *Op1 = Cmp->getOperand(1);
    if (Cmp->getPredicate() == Pred && L.match(Op0) && R.match(Op1))
      return true;
    return Commutable && Cmp->getSwappedPredicate() == Pred && L.match(Op1) &&
           R.match(Op0);
  }
};
} // namespace

/// Matches just this predicate. m_SpecificICmp also takes `samesign ult` for
/// `slt`, which is another comparison once it loses the flag.
template <bool Commutable = false, typename LHS, typename RHS>
static ExactCmp_match<LHS, RHS, Commutable>
m_ExactCmp(CmpInst::Predicate Pred, const LHS &L, const RHS &R) {
  return {Pred, L, R};
}

// part: m_c_ExactCmp
template <typename LHS, typename RHS>
static auto m_c_ExactCmp(CmpInst::Predicate Pred, const LHS &L, const RHS &R) {
  return m_ExactCmp</*Commutable=*/true>(Pred, L, R);
}

// part: m_CastOf
template <typename OpTy>
static auto m_CastOf(Instruction::CastOps Opcode, const OpTy &Op) {
  return m_Where([=](Value *V) {
    auto *Cast = dyn_cast<CastInst>(V);
    return Cast && Cast->getOpcode() == Opcode && Op.match(Cast->getOperand(0));
  });
}

// part: m_IntrinsicOf
template <typename... ArgTys>
static auto m_IntrinsicOf(Intrinsic::ID ID, const ArgTys &...Args) {
  return m_Where([=](Value *V) {
    auto *Call = dyn_cast<IntrinsicInst>(V);
    [[maybe_unused]] unsigned Next = 0;
    return Call && Call->getIntrinsicID() == ID &&
           (Args.match(Call->getArgOperand(Next++)) && ...);
  });
}

// part: m_c_IntrinsicOf
template <typename LHS, typename RHS>
static auto m_c_IntrinsicOf(Intrinsic::ID ID, const LHS &L, const RHS &R) {
  return m_Where([=](Value *V) {
    auto *Call = dyn_cast<IntrinsicInst>(V);
    if (!Call || Call->getIntrinsicID() != ID)
      return false;
    Value *Op0 = Call->getArgOperand(0), *Op1 = Call->getArgOperand(1);
    return (L.match(Op0) && R.match(Op1)) || (L.match(Op1) && R.match(Op0));
  });
}

// part: m_AllZeroMask
namespace {
/// Unlike m_ZeroMask, this takes no poison lane.
struct m_AllZeroMask {
  bool match(ArrayRef<int> Mask) const {
    return all_of(Mask, [](int Lane) { return Lane == 0; });
  }
};
} // namespace

// part: m_SplatOf
/// Matches a vector that has one scalar in every lane.
template <typename LaneTy> static auto m_SplatOf(const LaneTy &Lane) {
  return m_Where([=](Value *V) {
    if (auto *C = dyn_cast<Constant>(V)) {
      Value *Splat = C->getType()->isVectorTy() ? C->getSplatValue() : nullptr;
      return isa_and_present<ConstantInt, ConstantFP>(Splat) &&
             Lane.match(Splat);
    }
    auto First = m_InsertElt(m_Value(), Lane, m_ZeroInt());
    return match(V, m_Shuffle(First, m_Value(), m_AllZeroMask()));
  });
}

// part: m_Lanes
/// Matches a constant vector lane by lane.
template <typename... LaneTys> static auto m_Lanes(const LaneTys &...Lanes) {
  return m_Where([=](Value *V) {
    auto *Ty = dyn_cast<FixedVectorType>(V->getType());
    auto *C = dyn_cast<Constant>(V);
    unsigned Next = 0;
    return Ty && Ty->getNumElements() == sizeof...(Lanes) && C &&
           !isa<ConstantExpr>(C) &&
           (Lanes.match(C->getAggregateElement(Next++)) && ...);
  });
}

// part: dominatingUsers
/// The instructions that dominate Root and use V through Depth steps, the
/// outermost first.
static SmallVector<Instruction *> dominatingUsers(Value *V, unsigned Depth,
                                                  Instruction &Root,
                                                  const SimplifyQuery &Q) {
  constexpr unsigned MaxUsers = 128;
  SmallVector<Value *> Used{V};
  if (Depth > 1) {
    auto Nearer = dominatingUsers(V, Depth - 1, Root, Q);
    Used.assign(Nearer.begin(), Nearer.end());
  }
  SmallVector<Instruction *> Found;
  unsigned Seen = 0;
  for (Value *Op : Used) {
    // A constant has users in other functions.
    if (isa<Constant>(Op))
      continue;
    for (User *U : Op->users()) {
      if (++Seen > MaxUsers)
        break;
      auto *I = cast<Instruction>(U);
      if (Q.DT->dominates(I, &Root) && !is_contained(Found, I))
        Found.push_back(I);
    }
  }
  sort(Found, [&](auto *A, auto *B) { return Q.DT->dominates(A, B); });
  return Found;
}

// part: haveSameLanes
/// Whether both are scalars, or vectors of one length.
static bool haveSameLanes(Type *A, Type *B) {
  return CmpInst::makeCmpResultType(A) == CmpInst::makeCmpResultType(B);
}

// part: hasDefaultFPEnvironment
/// Whether floats behave as the proofs assume: no traps, the default rounding,
/// and denormals kept.
static bool hasDefaultFPEnvironment(const Instruction &I) {
  const Function *F = I.getFunction();
  return !F->hasFnAttribute(Attribute::StrictFP) &&
         F->getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE() &&
         F->getDenormalMode(APFloat::IEEEdouble()) == DenormalMode::getIEEE();
}

// part: hasPlainPointers
/// Whether pointers are as the proofs assume: integers as wide as an index,
/// with no object at null.
static bool hasPlainPointers(const Instruction &I, unsigned AddrSpace) {
  const DataLayout &DL = I.getDataLayout();
  unsigned Width = DL.getIndexSizeInBits(0);
  return !I.getFunction()->nullPointerIsDefined() &&
         !DL.isNonIntegralAddressSpace(AddrSpace) &&
         DL.getPointerSizeInBits(AddrSpace) == Width &&
         DL.getIndexSizeInBits(AddrSpace) == Width;
}

// part: isPlainFloatOrPointer
/// The types beside integers for which a rule that only moves values is proved.
static bool isPlainFloatOrPointer(Type *Ty, const Instruction &I) {
  if (Ty->isFPOrFPVectorTy())
    return Ty->getScalarSizeInBits() <= 64 && hasDefaultFPEnvironment(I);
  return Ty->isPtrOrPtrVectorTy() && Ty->getPointerAddressSpace() == 0 &&
         hasPlainPointers(I, /*AddrSpace=*/0) &&
         I.getDataLayout().getPointerSizeInBits() == 64;
}

// part: hasTargetFeature
/// The last mention of a feature counts.
static bool hasTargetFeature(const Instruction &I, StringRef Name) {
  Attribute Features = I.getFunction()->getFnAttribute("target-features");
  bool Has = false;
  for (StringRef Feature : split(Features.getValueAsString(), ','))
    if (Feature.substr(1) == Name)
      Has = Feature.starts_with("+");
  return Has;
}

// part: maxLanes
/// A bound on the number of lanes, or 0 if none is known.
static uint64_t maxLanes(Type *Ty, const Instruction &I) {
  auto *VecTy = dyn_cast<VectorType>(Ty);
  if (!VecTy)
    return 0;
  ElementCount Count = VecTy->getElementCount();
  if (Count.isFixed())
    return Count.getFixedValue();
  Attribute Range = I.getFunction()->getFnAttribute(Attribute::VScaleRange);
  uint64_t Most = Range.isValid() ? Range.getVScaleRangeMax().value_or(0) : 0;
  return Most * Count.getKnownMinValue();
}

// part: dropAllAnnotations
/// Drops the flags, attributes and metadata that may bear on I's value.
static void dropAllAnnotations(Instruction *I) {
  I->dropPoisonGeneratingFlags();
  I->dropUnknownNonDebugMetadata(LLVMContext::MD_prof);
  if (isa<FPMathOperator>(I))
    I->copyFastMathFlags(FastMathFlags());
  if (auto *Call = dyn_cast<CallBase>(I))
    Call->setAttributes(AttributeList());
}

// part: SavedFlags
namespace {
/// Puts back the flags, attributes and metadata that an instruction had, at the
/// latest when it goes out of scope.
class SavedFlags {
public:
  explicit SavedFlags(Instruction *I) : I(I), Copy(I->clone()) {
    // The copy must not count as a user.
    Copy->dropAllReferences();
  }
  SavedFlags(SavedFlags &&) = default;
  ~SavedFlags() { restore(); }

  void restore() {
    if (!Copy)
      return;
    I->copyIRFlags(Copy.get());
    I->copyMetadata(*cast<Instruction>(Copy.get()));
    if (auto *Call = dyn_cast<CallBase>(I))
      Call->setAttributes(cast<CallBase>(Copy.get())->getAttributes());
    forget();
  }
  void forget() { Copy.reset(); }

private:
  Instruction *I;
  std::unique_ptr<Instruction, ValueDeleter> Copy;
};
} // namespace

// part: hasLooseFlags
/// Whether fast-math flags let two executions of I differ.
static bool hasLooseFlags(const Instruction *I) {
  return isa<FPMathOperator>(I) &&
         (I->hasNoSignedZeros() || I->hasAllowReassoc() ||
          I->hasAllowReciprocal() || I->hasAllowContract() ||
          I->hasApproxFunc());
}

// part: isUsedOnlyFor
/// Whether I has just the uses that the match shows, in Root's block. The proof
/// picks I's result, such as which NaN, so nothing else may see it.
static bool isUsedOnlyFor(const Instruction *I, unsigned Uses,
                          const Instruction *Root) {
  return I->hasNUses(Uses) && I->getParent() == Root->getParent();
}

// part: rangeEnd
/// The values X with `icmp Pred X, C` end just before this, wrapping around.
static APInt rangeEnd(CmpInst::Predicate Pred, const APInt &C) {
  if (ICmpInst::isGT(Pred) || ICmpInst::isGE(Pred))
    return CmpInst::isSigned(Pred) ? APInt::getSignedMinValue(C.getBitWidth())
                                   : APInt::getZero(C.getBitWidth());
  return CmpInst::isTrueWhenEqual(Pred) ? C + 1 : C;
}

// part: rangeStart
/// The values X with `icmp Pred X, C` start here.
static APInt rangeStart(CmpInst::Predicate Pred, const APInt &C) {
  return rangeEnd(CmpInst::getInversePredicate(Pred), C);
}

// part: overflows
static bool overflows(APInt (APInt::*Operation)(const APInt &, bool &) const,
                      const APInt &A, const APInt &B) {
  bool Overflow = false;
  (void)(A.*Operation)(B, Overflow);
  return Overflow;
}

// part: toFloat
static APFloat toFloat(APFloat F, const fltSemantics &Sem) {
  bool LosesInfo = false;
  F.convert(Sem, APFloat::rmNearestTiesToEven, &LosesInfo);
  return F;
}

// part: fromInteger
static APFloat fromInteger(const APInt &N, bool IsSigned,
                           const fltSemantics &Sem) {
  APFloat F(Sem);
  F.convertFromAPInt(N, IsSigned, APFloat::rmNearestTiesToEven);
  return F;
}

// part: toInteger
/// F without its fraction, if that fits.
static std::optional<APInt> toInteger(const APFloat &F, unsigned Width,
                                      bool IsSigned) {
  APSInt N(Width, /*isUnsigned=*/!IsSigned);
  bool IsExact = false;
  if (F.convertToInteger(N, APFloat::rmTowardZero, &IsExact) &
      APFloat::opInvalidOp)
    return std::nullopt;
  return N;
}

// part: remainderOf
static APFloat remainderOf(APFloat A, const APFloat &B) {
  A.mod(B);
  return A;
}

// part: isMadeWith
/// Whether Test holds of V or of an instruction that it is computed from.
static bool isMadeWith(Value *V, function_ref<bool(Instruction *)> Test,
                       unsigned Depth = MaxAnalysisRecursionDepth + 1) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 0 || isa<LoadInst>(I))
    return false;
  // Past a phi, the analyses look at two more instructions at most.
  unsigned Left = isa<PHINode>(I) ? std::min(Depth - 1, 2u) : Depth - 1;
  return Test(I) || any_of(I->operands(), [&](Value *Op) {
           return isMadeWith(Op, Test, Left);
         });
}

// part: mayIgnoreSignOfZero
/// ValueTracking takes `nsz` to rule out -0.0, but it allows either zero.
static bool mayIgnoreSignOfZero(Value *V) {
  return isMadeWith(V, [](Instruction *I) {
    return isa<FPMathOperator>(I) && I->hasNoSignedZeros();
  });
}

// part: impliesPoisonInEachLane
/// `impliesPoison` speaks of whole vectors, and looks through shuffles.
static bool impliesPoisonInEachLane(Value *A, Value *B) {
  auto CrossesLanes = [](Instruction *I) {
    auto IsVector = [](Value *Op) { return Op->getType()->isVectorTy(); };
    return any_of(I->operands(), IsVector) && !isNotCrossLaneOperation(I);
  };
  return impliesPoison(A, B) && !isMadeWith(A, CrossesLanes, /*Depth=*/2) &&
         !isMadeWith(B, CrossesLanes, /*Depth=*/2);
}

// part: mayReadUndefTwice
/// Whether V is made from something like `X & -X` where X may be undef.
/// ValueTracking takes both reads to give the same, and they need not.
static bool mayReadUndefTwice(Value *V, const SimplifyQuery &Q,
                              unsigned Depth = MaxAnalysisRecursionDepth) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 0 || isa<FreezeInst, LoadInst>(I))
    return false;
  for (Value *Op : I->operands()) {
    if (!isa<PHINode>(I) && count(I->operands(), Op) > 1 &&
        !isGuaranteedNotToBeUndef(Op, Q.AC, Q.CxtI, Q.DT))
      return true;
    Value *Inner = Op;
    (void)match(Op, m_ZExtOrSExt(m_Value(Inner)));
    if (!isa<Instruction>(Inner))
      continue;
    for (Value *X : cast<Instruction>(Inner)->operands())
      if (!isa<Constant>(X) && is_contained(I->operands(), X) &&
          !isGuaranteedNotToBeUndef(X, Q.AC, Q.CxtI, Q.DT))
        return true;
    // Past a phi, the analyses look at one more instruction at most.
    unsigned Left = isa<PHINode>(I) ? std::min(Depth - 1, 1u) : Depth - 1;
    if (mayReadUndefTwice(Op, Q, Left))
      return true;
  }
  return false;
}

// part: areNeverUndef
/// An analysis that relates two values takes each read of an undef to give the
/// same, and the proofs do not.
static bool areNeverUndef(Value *A, Value *B, const SimplifyQuery &Q) {
  return isGuaranteedNotToBeUndef(A, Q.AC, Q.CxtI, Q.DT) &&
         isGuaranteedNotToBeUndef(B, Q.AC, Q.CxtI, Q.DT);
}

// part: alwaysDiffer
static bool alwaysDiffer(Value *A, Value *B, const SimplifyQuery &Q) {
  return KnownBits::ne(computeKnownBits(A, Q), computeKnownBits(B, Q)) ==
             true ||
         (isKnownNonEqual(A, B, Q) && areNeverUndef(A, B, Q));
}

// part: knownTruth
/// What the condition V is in every lane, if that is known.
static std::optional<bool> knownTruth(Value *V, const SimplifyQuery &Q) {
  auto *Cmp = dyn_cast<ICmpInst>(V);
  if (!Cmp || !Cmp->getOperand(0)->getType()->isIntOrIntVectorTy()) {
    KnownBits Known = computeKnownBits(V, Q);
    return KnownBits::eq(Known, KnownBits::makeConstant(APInt(1, 1)));
  }
  Value *L = Cmp->getOperand(0), *R = Cmp->getOperand(1);
  auto RangeOf = [&](Value *Op) {
    return computeConstantRangeIncludingKnownBits(Op, Cmp->isSigned(), Q);
  };
  if (RangeOf(L).icmp(Cmp->getPredicate(), RangeOf(R)))
    return true;
  if (RangeOf(L).icmp(Cmp->getInversePredicate(), RangeOf(R)))
    return false;
  return ICmpInst::compare(computeKnownBits(L, Q), computeKnownBits(R, Q),
                           Cmp->getPredicate());
}

// part: areNeverTogether
/// Whether the conditions A and B never have these values at once.
static bool areNeverTogether(Value *A, Value *B, bool AIs, bool BIs,
                             const SimplifyQuery &Q) {
  if (knownTruth(A, Q) == !AIs || knownTruth(B, Q) == !BIs)
    return true;
  return (isImpliedCondition(A, B, Q.DL, AIs) == !BIs ||
          isImpliedCondition(B, A, Q.DL, BIs) == !AIs) &&
         areNeverUndef(A, B, Q);
}

// part: isKnownInRange
/// From Start up to but without End, wrapping around.
static bool isKnownInRange(Value *V, const APInt &Start, const APInt &End,
                           const SimplifyQuery &Q) {
  auto Holds = [&](bool ForSigned) {
    return ConstantRange(Start, End)
        .contains(computeConstantRangeIncludingKnownBits(V, ForSigned, Q));
  };
  return Start != End && (Holds(false) || Holds(true));
}

// part: willNotOverflowShl
static bool willNotOverflowShl(Value *V, Value *Amount, bool IsSigned,
                               const SimplifyQuery &Q) {
  APInt Most = computeKnownBits(Amount, Q).getMaxValue();
  if (IsSigned)
    return Most.ult(ComputeNumSignBits(V, Q.DL, Q.AC, Q.CxtI, Q.DT));
  return Most.ult(Most.getBitWidth()) &&
         Most.ule(computeKnownBits(V, Q).countMinLeadingZeros());
}

// part: hasOpcode
static bool hasOpcode(Value *V, std::initializer_list<unsigned> Opcodes) {
  auto *I = dyn_cast<Instruction>(V);
  return I && is_contained(Opcodes, I->getOpcode());
}

// part: isIntrinsicCall
static bool isIntrinsicCall(Value *V, std::initializer_list<unsigned> IDs) {
  auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && is_contained(IDs, Call->getIntrinsicID());
}

// part: isCheapToInvert
/// Whether the complement of V costs no further instruction. Inside
/// InstCombine, isFreeToInvert answers this.
static bool isCheapToInvert(Value *V, unsigned Depth = 4) {
  const APInt *C;
  if (match(V, m_APInt(C)) || match(V, m_NotForbidPoison(m_Value())))
    return true;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->hasNUsesOrMore(2))
    return false;
  auto IsCheap = [&](unsigned Position) {
    return Depth > 0 && isCheapToInvert(I->getOperand(Position), Depth - 1);
  };
  switch (I->getOpcode()) {
  case Instruction::Add:
  case Instruction::Xor:
    return IsCheap(0) || IsCheap(1);
  case Instruction::Sub:
  case Instruction::AShr:
    return IsCheap(0);
  case Instruction::Select:
    return IsCheap(1) && IsCheap(2);
  default:
    return isa<CmpInst>(I) ||
           (isa<MinMaxIntrinsic>(I) && IsCheap(0) && IsCheap(1));
  }
}

// part: feedsAddress
/// Whether each user, looking through extensions, has V as an index.
static bool feedsAddress(Value *V) {
  return !isa<Constant>(V) && !V->use_empty() && all_of(V->uses(), [](Use &U) {
    User *By = U.getUser();
    return isa<ZExtInst, SExtInst>(By)
               ? feedsAddress(By)
               : isa<GetElementPtrInst>(By) && U.getOperandNo() > 0;
  });
}

// part: feedsGatherOrScatter
/// Whether each user is a masked gather or scatter of these addresses.
static bool feedsGatherOrScatter(Value *V) {
  return !isa<Constant>(V) && !V->use_empty() && all_of(V->uses(), [](Use &U) {
    Intrinsic::ID Wanted = U.getOperandNo() == 0 ? Intrinsic::masked_gather
                                                 : Intrinsic::masked_scatter;
    return U.getOperandNo() < 2 && isIntrinsicCall(U.getUser(), {Wanted});
  });
}
