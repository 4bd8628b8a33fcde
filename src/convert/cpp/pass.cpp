// The pass of a plugin. It follows the folds and their support, and visits a
// function as `alive-rs opt --rules` does.

#include "support.cpp"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/DomConditionCache.h"
#include "llvm/Analysis/TargetFolder.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/Local.h"

namespace {

struct Rule {
  unsigned Opcode;
  Value *(*Fold)(Instruction &, IRBuilderBase &, const SimplifyQuery &);
  /// `When: smaller`: it is undone unless the function loses an instruction.
  bool IsTrial;
  const char *Name;
};

const std::initializer_list<Rule> AllRules = {
    // The folds.
};

using RulesByOpcode = DenseMap<unsigned, std::vector<const Rule *>>;

/// Whether I gives a value from its operands alone.
bool isPure(const Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I))
    return isa<IntrinsicInst>(Call) && Call->doesNotAccessMemory() &&
           !Call->mayHaveSideEffects() && !Call->isConvergent() &&
           !Call->hasOperandBundles() && !Call->getType()->isTokenTy();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, GetElementPtrInst, ExtractElementInst,
             InsertElementInst, ShuffleVectorInst, ExtractValueInst,
             InsertValueInst>(I);
}

/// Exchanges the first two operands, if that can keep the result.
bool commute(Instruction &I) {
  if (auto *Cmp = dyn_cast<CmpInst>(&I)) {
    Cmp->swapOperands();
    return true;
  }
  // An attribute belongs to the operand at its position.
  auto *Call = dyn_cast<CallBase>(&I);
  if (!I.isCommutative() || (Call && !Call->getAttributes().isEmpty()))
    return false;
  I.getOperandUse(0).swap(I.getOperandUse(1));
  return true;
}

/// Whether the two compute the same but for their flags and annotations.
bool computeSame(const Instruction &A, const Instruction &B) {
  if (A.getOpcode() != B.getOpcode() || A.getType() != B.getType() ||
      A.getNumOperands() != B.getNumOperands())
    return false;
  auto *CmpA = dyn_cast<CmpInst>(&A), *CmpB = dyn_cast<CmpInst>(&B);
  bool IsSameOperation = isa<CallBase>(A) || A.hasSameSpecialState(&B);
  if (IsSameOperation && equal(A.operand_values(), B.operand_values()))
    return true;
  bool Commutes = CmpA ? CmpA->getSwappedPredicate() == CmpB->getPredicate()
                       : A.isCommutative();
  return Commutes && A.getOperand(0) == B.getOperand(1) &&
         A.getOperand(1) == B.getOperand(0) &&
         equal(drop_begin(A.operand_values(), 2),
               drop_begin(B.operand_values(), 2));
}

/// Edits a function in such a way that the edits can be undone. An instruction
/// that is removed stays in its block, without operands, until the commit.
class Journal {
public:
  struct Mark {
    size_t Steps;
    int Growth;
  };

  Mark mark() const { return {Steps.size(), Growth}; }
  bool hasShrunkSince(Mark Start) const { return Growth < Start.Growth; }
  bool isRemoved(Instruction *I) const { return Removed.contains(I); }

  void noteNew(Instruction *I) {
    ++Growth;
    Steps.push_back({[I] { I->eraseFromParent(); }, [] {}});
  }

  /// Call this before the flags of I change.
  void saveFlags(Instruction *I) {
    auto Saved = std::make_shared<SavedFlags>(I);
    Steps.push_back({[=] { Saved->restore(); }, [=] { Saved->forget(); }});
  }

  void noteCommuted(Instruction *I) {
    Steps.push_back({[I] { commute(*I); }, [] {}});
  }

  void replace(Instruction *Old, Value *New) {
    for (Use &U : make_early_inc_range(Old->uses()))
      set(U, New);
    // Debug records and the name follow once it is certain.
    auto Follow = [Old, New] {
      Old->replaceAllUsesWith(New);
      if (isa<Instruction>(New) && !New->hasName())
        New->takeName(Old);
    };
    Steps.push_back({[] {}, Follow});
    remove(Old);
  }

  bool removeIfUnused(Instruction *I) {
    bool IsUnused = !isRemoved(I) && isInstructionTriviallyDead(I);
    if (IsUnused)
      remove(I);
    return IsUnused;
  }

  void undo(Mark Start) {
    while (Steps.size() > Start.Steps)
      Steps.pop_back_val().Undo();
    Growth = Start.Growth;
  }

  void commit() {
    for (Step &S : Steps)
      S.Commit();
    Steps.clear();
    for (Instruction *I : Removed)
      I->eraseFromParent();
    Removed.clear();
  }

private:
  struct Step {
    std::function<void()> Undo, Commit;
  };

  void set(Use &U, Value *New) {
    Steps.push_back({[&U, Old = U.get()] { U.set(Old); }, [] {}});
    U.set(New);
  }

  /// Also removes what is then unused.
  void remove(Instruction *First) {
    SmallVector<Instruction *> Pending{First};
    while (!Pending.empty()) {
      Instruction *I = Pending.pop_back_val();
      if (!Removed.insert(I))
        continue;
      --Growth;
      Steps.push_back({[this] { Removed.pop_back(); }, [] {}});
      for (Use &U : I->operands()) {
        auto *Op = dyn_cast<Instruction>(U.get());
        if (!isa<Instruction, Argument>(U.get()) || U->getType()->isTokenTy())
          continue;
        set(U, PoisonValue::get(U->getType()));
        if (Op && isInstructionTriviallyDead(Op))
          Pending.push_back(Op);
      }
    }
  }

  SmallVector<Step, 0> Steps;
  SmallSetVector<Instruction *, 16> Removed;
  int Growth = 0;
};

class Sweeper {
public:
  Sweeper(Function &F, const RulesByOpcode &Rules, DominatorTree &DT,
          AssumptionCache &AC)
      : F(F), Rules(Rules), DT(DT), AC(AC),
        Changes(ChangesPerInstruction * (F.getInstructionCount() + MaxDepth)) {}

  /// Tells whether the function changed.
  bool run() {
    bool Changed = false;
    // Dead users would spoil counts of uses.
    for (BasicBlock &BB : F) {
      for (Instruction &I : BB)
        Changed |= Edits.removeIfUnused(&I);
    }
    Edits.commit();
    for (unsigned Sweep = 0; Sweep < MaxSweeps && sweep(); ++Sweep)
      Changed = true;
    return Changed;
  }

private:
  static constexpr unsigned MaxSweeps = 32;
  // These two end a cycle of rules.
  static constexpr uint64_t ChangesPerInstruction = 32;
  static constexpr unsigned MaxDepth = 128;
  static constexpr unsigned MaxOpenTrials = 6;
  static constexpr unsigned MaxTrialVisits = 96;
  static constexpr unsigned MaxUsers = 128;

  bool sweep() {
    bool Changed = false;
    for (DomTreeNode *Node : depth_first(DT.getRootNode())) {
      SmallVector<WeakVH> Listed;
      for (Instruction &I : *Node->getBlock())
        Listed.emplace_back(&I);
      for (Value *V : Listed) {
        if (V)
          Changed |= visit(*cast<Instruction>(V), /*Depth=*/0);
        Edits.commit();
      }
    }
    return Changed;
  }

  /// Changes I, if anything applies, and then whatever replaces it.
  bool visit(Instruction &I, unsigned Depth) {
    if (Edits.isRemoved(&I) || Changes == 0 || Depth > MaxDepth)
      return false;
    if (!OpenTrials.empty() && ++TrialVisits > MaxTrialVisits)
      return false;
    if (Edits.removeIfUnused(&I))
      return true;
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return mergeEntries(*Phi);
    learnFrom(I);
    auto HasFloats = [](Value *V) { return V->getType()->isFPOrFPVectorTy(); };
    if (!isPure(I) || (!hasDefaultFPEnvironment(I) &&
                       (HasFloats(&I) || any_of(I.operands(), HasFloats))))
      return false;
    if (Constant *Folded = foldConstants(I)) {
      Edits.replace(&I, Folded);
      return true;
    }
    bool Commuted = I.getNumOperands() > 1 && isa<Constant>(I.getOperand(0)) &&
                    !isa<Constant>(I.getOperand(1)) && commute(I);
    if (Commuted)
      Edits.noteCommuted(&I);
    return merge(I) || rewrite(I, /*AsTrial=*/false, Depth) ||
           rewrite(I, /*AsTrial=*/true, Depth) || Commuted;
  }

  /// Tells the analyses of a condition, as the rules have left it.
  void learnFrom(Instruction &I) {
    if (auto *Assume = dyn_cast<AssumeInst>(&I))
      AC.updateAffectedValues(Assume);
    if (auto *Branch = dyn_cast<BranchInst>(&I);
        Branch && Branch->isConditional())
      Conditions.registerBranch(Branch);
  }

  /// Not where the result is a choice, which is for the rules to make.
  static Constant *foldConstants(Instruction &I) {
    auto IsPlain = [&](Value *Op) {
      auto *C = dyn_cast<ConstantData>(Op);
      return (C && (isa<PoisonValue>(C) || !isa<UndefValue>(C))) ||
             (isa<ConstantAggregate>(Op) &&
              !cast<Constant>(Op)->containsUndefElement() &&
              !cast<Constant>(Op)->containsConstantExpression());
    };
    auto *Call = dyn_cast<CallBase>(&I);
    if (!all_of(Call ? Call->args() : I.operands(), IsPlain))
      return nullptr;
    return ConstantFoldInstruction(&I, I.getDataLayout());
  }

  bool mergeEntries(PHINode &Phi) {
    Value *Only = Phi.hasConstantValue();
    if (!Only || !DT.dominates(Only, &Phi))
      return false;
    Edits.replace(&Phi, Only);
    return true;
  }

  /// Replaces I by an equal instruction that dominates it.
  bool merge(Instruction &I) {
    auto *Op = find_if(I.operands(), IsaPred<Instruction, Argument>);
    if (Op == I.op_end())
      return false;
    unsigned Seen = 0;
    for (User *U : (*Op)->users()) {
      if (++Seen > MaxUsers)
        break;
      auto *Other = cast<Instruction>(U);
      if (!computeSame(*Other, I) || !isPure(*Other) ||
          !DT.dominates(Other, &I))
        continue;
      Edits.saveFlags(Other);
      auto *Call = dyn_cast<CallBase>(Other);
      if (Call && !Call->tryIntersectAttributes(cast<CallBase>(&I)))
        continue;
      Other->andIRFlags(&I);
      Other->dropUnknownNonDebugMetadata(
          {LLVMContext::MD_prof, LLVMContext::MD_preserve_access_index});
      Edits.replace(&I, Other);
      return true;
    }
    return false;
  }

  /// Fires the first rule that fits.
  bool rewrite(Instruction &I, bool AsTrial, unsigned Depth) {
    auto Found = Rules.find(I.getOpcode());
    if (Found == Rules.end() || (AsTrial && !mayStartTrial(I)))
      return false;
    SmallVector<Instruction *> Made;
    IRBuilder<TargetFolder, IRBuilderCallbackInserter> Builder(
        I.getContext(), TargetFolder(I.getDataLayout()),
        IRBuilderCallbackInserter([&](Instruction *New) {
          Made.push_back(New);
          Edits.noteNew(New);
        }));
    Builder.SetInsertPoint(&I);
    SimplifyQuery Q(I.getDataLayout(), /*TLI=*/nullptr, &DT, &AC, &I,
                    /*UseInstrInfo=*/true, /*CanUseUndef=*/true, &Conditions);
    Journal::Mark Start = Edits.mark();
    auto SaveFlags = [&] {
      if (AsTrial || !OpenTrials.empty())
        saveFlagsBelow(I);
    };
    SaveFlags();
    for (const Rule *R : Found->second) {
      Value *New = R->IsTrial == AsTrial ? R->Fold(I, Builder, Q) : nullptr;
      if (!New)
        continue;
      if (!isNoChange(New, I) && carryOut(I, New, Made, AsTrial, Start, Depth))
        return true;
      Edits.undo(Start);
      Made.clear();
      SaveFlags();
    }
    Edits.undo(Start);
    return false;
  }

  bool carryOut(Instruction &I, Value *New, ArrayRef<Instruction *> Made,
                bool AsTrial, Journal::Mark Start, unsigned Depth) {
    if (OpenTrials.empty()) {
      TrialVisits = 0;
      Changes -= Changes > 0;
    }
    if (AsTrial)
      OpenTrials.emplace_back(I.getOpcode(), to_vector(I.operand_values()));
    Edits.replace(&I, New);
    for (Instruction *Next : Made)
      visit(*Next, Depth + 1);
    if (AsTrial)
      OpenTrials.pop_back();
    return !AsTrial || Edits.hasShrunkSince(Start);
  }

  static bool isNoChange(Value *New, Instruction &Old) {
    auto *I = dyn_cast<Instruction>(New);
    return I && computeSame(*I, Old) &&
           !(I->getRawSubclassOptionalData() &
             ~Old.getRawSubclassOptionalData());
  }

  /// Not where the rules have just rebuilt the root of an open trial.
  bool mayStartTrial(Instruction &I) const {
    auto IsRebuilt = [&](const Shape &Root) {
      return Root.first == I.getOpcode() &&
             equal(Root.second, I.operand_values());
    };
    return OpenTrials.empty() ||
           (OpenTrials.size() < MaxOpenTrials && TrialVisits < MaxTrialVisits &&
            none_of(OpenTrials, IsRebuilt));
  }

  /// A fold may drop the flags of what it reuses.
  void saveFlagsBelow(Instruction &Root) {
    constexpr unsigned MaxSaved = 16;
    SmallSetVector<Instruction *, MaxSaved> Below;
    Below.insert(&Root);
    for (unsigned Next = 0; Next < Below.size() && Next < MaxSaved; ++Next) {
      Instruction *I = Below[Next];
      if (I->getRawSubclassOptionalData() || isa<CallBase>(I))
        Edits.saveFlags(I);
      for (Value *Op : I->operands())
        if (auto *OpI = dyn_cast<Instruction>(Op); OpI && isPure(*OpI))
          Below.insert(OpI);
    }
  }

  using Shape = std::pair<unsigned, SmallVector<Value *>>;

  Function &F;
  const RulesByOpcode &Rules;
  DominatorTree &DT;
  AssumptionCache &AC;
  DomConditionCache Conditions;
  Journal Edits;
  SmallVector<Shape, 0> OpenTrials;
  unsigned TrialVisits = 0;
  /// How many more rules may fire.
  uint64_t Changes;
};

struct AliveRulesPass : PassInfoMixin<AliveRulesPass> {
  /// All rules, or those with this name.
  explicit AliveRulesPass(std::optional<StringRef> Only = std::nullopt) {
    for (const Rule &R : AllRules)
      if (!Only || *Only == R.Name)
        Rules[R.Opcode].push_back(&R);
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    if (F.hasOptNone() ||
        !Sweeper(F, Rules, AM.getResult<DominatorTreeAnalysis>(F),
                 AM.getResult<AssumptionAnalysis>(F))
             .run())
      return PreservedAnalyses::all();
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }

  RulesByOpcode Rules;
};

/// `alive-rules`, or `alive-rules<NAME>` for one rule.
bool parsePass(StringRef Text, FunctionPassManager &Passes,
               ArrayRef<PassBuilder::PipelineElement> /*Inner*/) {
  if (!Text.consume_front("alive-rules"))
    return false;
  std::optional<StringRef> Only;
  if (Text.consume_front("<") && Text.consume_back(">"))
    Only = Text;
  AliveRulesPass Pass(Only);
  if (Only ? Pass.Rules.empty() : !Text.empty())
    return false;
  Passes.addPass(std::move(Pass));
  return true;
}

void registerPass(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(parsePass);
  // In a default pipeline, this is after each run of InstCombine.
  PB.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel /*Level*/) {
        Passes.addPass(AliveRulesPass());
      });
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "alive-rules", "1", registerPass};
}
