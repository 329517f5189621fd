package io.cairn.manager.balance;

import java.util.List;

/** One way of relieving a node. */
public interface Tactic {
    /** The steps that would help now. It is asked every period, also while balancing is off, and changes no map. */
    List<Step> propose(Situation situation);
}
