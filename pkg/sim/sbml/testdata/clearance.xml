<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">
  <model id="clearance">
    <notes><p xmlns="http://www.w3.org/1999/xhtml">A drug, in µg, leaves one compartment.</p></notes>
    <listOfFunctionDefinitions>
      <functionDefinition id="first_order">
        <math xmlns="http://www.w3.org/1998/Math/MathML">
          <lambda><bvar><ci>rate</ci></bvar><bvar><ci>x</ci></bvar><apply><times/><ci>rate</ci><ci>x</ci></apply></lambda>
        </math>
      </functionDefinition>
    </listOfFunctionDefinitions>
    <listOfCompartments><compartment id="body" size="2" constant="true"/></listOfCompartments>
    <listOfSpecies>
      <species id="drug" compartment="body" initialConcentration="5" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
    </listOfSpecies>
    <listOfParameters><parameter id="t" value="1" constant="false"/></listOfParameters>
    <listOfReactions>
      <reaction id="leave" reversible="false">
        <listOfReactants><speciesReference species="drug" stoichiometry="1" constant="true"/></listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><times/><ci>body</ci><apply><ci>first_order</ci><ci>k</ci><ci>drug</ci></apply></apply>
          </math>
          <listOfLocalParameters><localParameter id="k" value="0.5"/></listOfLocalParameters>
        </kineticLaw>
      </reaction>
    </listOfReactions>
  </model>
</sbml>
