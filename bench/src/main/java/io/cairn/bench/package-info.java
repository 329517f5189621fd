/**
 * The program behind {@code bench/run}. Each of its packages uses only earlier ones: {@code rig}, {@code options},
 * {@code driver}, {@code contender}, {@code report}, and the experiments in {@code compare}, {@code links} and {@code
 * scaling}.
 */
@NullMarked
package io.cairn.bench;

import org.jspecify.annotations.NullMarked;
