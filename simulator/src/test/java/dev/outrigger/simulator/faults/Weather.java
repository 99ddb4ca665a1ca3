package dev.outrigger.simulator.faults;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Which faults a run has and how often. Each run has only some, since one fault can hide another's effect. */
final class Weather {
    private final Dice dice;
    private final Map<Fault, Integer> intensities = new EnumMap<>(Fault.class);
    private final Tally tally;

    private Weather(Dice dice, Tally tally) {
        this.dice = dice;
        this.tally = tally;
    }

    static Weather random(Dice dice, Tally tally) {
        Weather weather = new Weather(dice, tally);
        for (Fault fault : Fault.values()) {
            if (dice.chance(0.5)) {
                weather.intensities.put(fault, dice.between(1, 3));
            }
        }
        return weather;
    }

    static Weather stormOf(List<Fault> faults, Dice dice, Tally tally) {
        Weather weather = new Weather(dice, tally);
        faults.forEach(fault -> weather.intensities.put(fault, 4));
        return weather;
    }

    boolean has(Fault fault) {
        return intensities.containsKey(fault);
    }

    boolean strikes(Fault fault) {
        return strikes(fault, 1);
    }

    boolean strikes(Fault fault, double weight) {
        boolean strikes = has(fault) && dice.chance(Math.min(0.6, fault.chance * weight * intensities.get(fault)));
        if (strikes) {
            tally.count(fault);
        }
        return strikes;
    }

    void clear() {
        intensities.clear();
    }

    @Override
    public String toString() {
        return intensities.toString();
    }
}
