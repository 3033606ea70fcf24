/**
 * Percept correction and degrees of belief for unchanged Jason agents.
 *
 * <p>A project names {@link lynceus.FilterArch} as an agent's architecture. The classes with small
 * initials are internal actions. {@link lynceus.Corrector} serves environments and other platforms.
 *
 * <p>Nothing here does arithmetic on probabilities: terms cross to the native host, and its answers
 * cross back.
 */
package lynceus;
