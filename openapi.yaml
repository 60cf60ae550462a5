components:
  responses:
    Problem:
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
      description: A refusal, in the form of RFC 9457.
  schemas:
    ApiExampleList:
      properties:
        examples:
          items:
            $ref: "#/components/schemas/ExamplesExample"
          type:
            - array
            - "null"
      required:
        - examples
      type: object
    Behaviour:
      properties:
        bounds:
          description: The ends of parameters' ranges against which it presses, under the prior.
          items:
            $ref: "#/components/schemas/BehaviourBound"
          type:
            - array
            - "null"
        continuum:
          description: Whether it is only a slice of a continuum, cut to make up the number of clusters. Its borders then mean nothing in the model.
          type: boolean
        id:
          description: Its number, from 1. Unless it is named, that is in the behaviour column of samples.csv and uniform.csv.
          format: int64
          type: integer
        missed:
          description: Whether uniform sampling seldom or never shows it.
          type: boolean
        name:
          description: The spec's name for it, or its outputs in words.
          type: string
        named:
          description: Whether the spec names it. Such behaviours may overlap any other.
          type: boolean
        probability:
          $ref: "#/components/schemas/Probability"
          description: Its chance under the prior, with a 95% interval. Absent from the first release's results.
        ranges:
          description: Where its outputs lie.
          items:
            $ref: "#/components/schemas/BehaviourRange"
          type:
            - array
            - "null"
        rule:
          $ref: "#/components/schemas/BehaviourRule"
          description: Parameters that lead to it. Absent if no short rule clearly does.
        share:
          $ref: "#/components/schemas/BehaviourShare"
          description: The share of fresh runs that show it.
        typical:
          $ref: "#/components/schemas/BehaviourRun"
          description: A run near its medians. Absent if no run shows it.
        unsettled:
          $ref: "#/components/schemas/BehaviourUnsettled"
          description: How many of its runs were still changing when they ended. Absent if that is not known.
        where:
          description: The condition that defines it, if it can be written as one.
          type: string
      required:
        - id
        - name
        - share
        - missed
        - ranges
      type: object
    BehaviourBound:
      properties:
        end:
          enum:
            - min
            - max
          type: string
        parameter:
          type: string
        share:
          description: The share of the runs that lie in the last 5% of the prior there.
          format: double
          type: number
        value:
          description: The parameter's value at that end.
          format: double
          type: number
      required:
        - parameter
        - end
        - value
        - share
      type: object
    BehaviourImportance:
      properties:
        lower:
          description: The lower end of the 95% interval.
          format: double
          type: number
        parameter:
          type: string
        upper:
          format: double
          type: number
        value:
          description: "The share of the uncertainty about the outputs and the behaviour that knowing it alone removes: 0 if they do not depend on it, and near 1 if they depend on nothing else."
          format: double
          type: number
      required:
        - parameter
        - value
        - lower
        - upper
      type: object
    BehaviourRange:
      properties:
        greatest:
          description: The greatest.
          format: double
          type: number
        high:
          description: The 95th percentile, likewise.
          format: double
          type: number
        least:
          description: The least value in any of its fresh runs.
          format: double
          type: number
        low:
          description: The 5th percentile of its learned runs or of its uniform ones or under the prior, whichever is least.
          format: double
          type: number
        median:
          description: The median under the prior.
          format: double
          type: number
        output:
          description: "An output, or a summary of a series: its peak, the index and the time of that, its final value, and over its second half its level, amplitude and period."
          type: string
      required:
        - output
        - low
        - median
        - high
      type: object
    BehaviourRule:
      properties:
        precision:
          description: The chance that a run is of this kind, if its parameters are drawn from the prior and meet the condition.
          format: double
          type: number
        precision_lower:
          description: The lower end of its 95% interval.
          format: double
          type: number
        precision_upper:
          description: The upper end.
          format: double
          type: number
        recall:
          description: The chance under the prior that a run of this kind meets the condition.
          format: double
          type: number
        tested:
          description: How many runs met it, among those that had no part in choosing it and gave these figures. If absent, the figures describe the runs that it was chosen on.
          format: int64
          type: integer
        text:
          description: The condition, in the language of constraints.
          type: string
      required:
        - text
        - precision
        - recall
      type: object
    BehaviourRun:
      properties:
        outputs:
          additionalProperties: {}
          description: A number, a label or a series' list of numbers, for each output.
          type: object
        parameters:
          additionalProperties: {}
          description: A number, or a choice's label, for each parameter.
          type: object
        seed:
          format: int32
          type: integer
      required:
        - parameters
        - outputs
        - seed
      type: object
    BehaviourShare:
      properties:
        learned:
          format: double
          type: number
        uniform:
          format: double
          type: number
      required:
        - learned
        - uniform
      type: object
    BehaviourUnsettled:
      properties:
        checked:
          description: How many runs that is judged from.
          format: int64
          type: integer
        checked_learned:
          description: How many of those are learned runs.
          format: int64
          type: integer
        checked_uniform:
          description: How many of those are uniform runs.
          format: int64
          type: integer
        share:
          $ref: "#/components/schemas/BehaviourShare"
          description: The share of the learned and of the uniform runs that had reached no steady state, steady cycle or steady fluctuation, and whose outputs a longer run may change.
      required:
        - share
        - checked
      type: object
    Budget:
      additionalProperties: false
      properties:
        runs:
          description: The most runs that learning makes; for an external model, the most calls of any kind.
          format: int64
          type: integer
        seconds:
          description: The longest that the search goes on. A job that stops here is not reproducible.
          format: double
          type: number
      type: object
    BundledModel:
      properties:
        name:
          description: What to write as model.builtin.
          type: string
        summary:
          description: What it models.
          type: string
        text:
          description: Its YAML file, to copy from.
          type: string
      required:
        - name
        - summary
        - text
      type: object
    CalibrateBest:
      properties:
        log_likelihood:
          description: Its likelihood's natural logarithm, if there is one.
          format: double
          type: number
        parameters:
          additionalProperties: {}
          description: The value or the label of each parameter.
          type: object
      required:
        - parameters
      type: object
    CalibrateBinomialNoise:
      additionalProperties: false
      properties:
        "n":
          description: The number of trials.
          type:
            - string
            - number
            - boolean
        p:
          description: The chance of success. The default is the model's value.
          type:
            - string
            - number
            - boolean
      required:
        - "n"
      type: object
    CalibrateLogNormalNoise:
      additionalProperties: false
      properties:
        median:
          description: The default is the model's value.
          type:
            - string
            - number
            - boolean
        sd:
          description: Another name for sigma.
          type:
            - string
            - number
            - boolean
        sigma:
          description: The standard deviation of the natural logarithm. By default it is fitted.
          type:
            - string
            - number
            - boolean
      type: object
    CalibrateMarginal:
      properties:
        at_edge:
          description: The data push it to an end of its prior.
          type: boolean
        choices:
          additionalProperties:
            format: double
            type: number
          description: The probability of each choice.
          type: object
        lower:
          description: The 2.5% quantile.
          format: double
          type: number
        mean:
          format: double
          type: number
        median:
          format: double
          type: number
        multimodal:
          description: Its posterior has separate peaks, which a median and one interval describe poorly.
          type: boolean
        name:
          type: string
        prior_share:
          description: "How much of its prior the posterior still covers: exp of minus their Kullback-Leibler divergence. Near 1, the data say nothing of it."
          format: double
          type: number
        sd:
          format: double
          type: number
        upper:
          description: The 97.5% quantile.
          format: double
          type: number
      required:
        - name
        - mean
        - sd
        - lower
        - median
        - upper
        - prior_share
      type: object
    CalibrateNegativeBinomialNoise:
      additionalProperties: false
      properties:
        dispersion:
          description: The variance is mean + mean^2/dispersion.
          type:
            - string
            - number
            - boolean
        mean:
          description: The default is the model's value.
          type:
            - string
            - number
            - boolean
      required:
        - dispersion
      type: object
    CalibrateNoise:
      additionalProperties: false
      properties:
        binomial:
          $ref: "#/components/schemas/CalibrateBinomialNoise"
        lognormal:
          $ref: "#/components/schemas/CalibrateLogNormalNoise"
        negative_binomial:
          $ref: "#/components/schemas/CalibrateNegativeBinomialNoise"
        normal:
          $ref: "#/components/schemas/CalibrateNormalNoise"
        poisson:
          $ref: "#/components/schemas/CalibratePoissonNoise"
        student:
          $ref: "#/components/schemas/CalibrateStudentNoise"
      type: object
    CalibrateNormalNoise:
      additionalProperties: false
      properties:
        mean:
          description: The default is the model's value.
          type:
            - string
            - number
            - boolean
        sd:
          description: The standard deviation. By default it is fitted.
          type:
            - string
            - number
            - boolean
      type: object
    CalibratePoissonNoise:
      additionalProperties: false
      properties:
        mean:
          description: The default is the model's value.
          type:
            - string
            - number
            - boolean
      type: object
    CalibrateResult:
      properties:
        best:
          $ref: "#/components/schemas/CalibrateBest"
          description: The point of the greatest posterior density that was found.
        converged:
          description: False if the draws should not be trusted.
          type: boolean
        doubts:
          description: Why not, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        effective_samples:
          description: How many independent draws those of posterior.csv were picked from.
          format: double
          type: number
        emulator:
          $ref: "#/components/schemas/EmulatorUse"
          description: Set if the model was an emulator.
        failed_runs:
          description: The runs that failed. Their likelihood is 0.
          format: int64
          type: integer
        failures:
          description: The commonest reasons for failing.
          items:
            $ref: "#/components/schemas/SimFailure"
          type:
            - array
            - "null"
        kind:
          const: calibrate
          enum:
            - calibrate
          type: string
        log_evidence:
          description: With a likelihood, the natural logarithm of its mean under the prior.
          format: double
          type: number
        log_evidence_error:
          description: Its standard error.
          format: double
          type: number
        method:
          description: How the posterior was found.
          enum:
            - likelihood
            - emulator
            - simulation
          type: string
        misfit:
          description: The model cannot produce the data.
          type: boolean
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        noise_parameters:
          description: The parameters that were added for noise of unknown size, with their priors.
          items:
            $ref: "#/components/schemas/SpaceParameter"
          type:
            - array
            - "null"
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        observations:
          description: The numbers observed, which are the rows of predictive.csv.
          format: int64
          type: integer
        parameters:
          description: The posterior of each free parameter.
          items:
            $ref: "#/components/schemas/CalibrateMarginal"
          type:
            - array
            - "null"
        runs:
          description: The runs made.
          format: int64
          type: integer
        samples:
          description: The rows of posterior.csv.
          format: int64
          type: integer
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        trade_offs:
          description: Pairs of parameters that the data fix only in combination.
          items:
            $ref: "#/components/schemas/CalibrateTradeOff"
          type:
            - array
            - "null"
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - method
        - converged
        - misfit
        - parameters
        - best
        - effective_samples
        - samples
        - observations
        - runs
        - failed_runs
        - version
        - kind
        - stopped
      type: object
    CalibrateSpec:
      additionalProperties: false
      properties:
        budget:
          $ref: "#/components/schemas/Budget"
          description: Caps on the job's effort.
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        kind:
          const: calibrate
          description: The question to answer.
          enum:
            - calibrate
          type: string
        log_likelihood:
          description: An output that is the logarithm of the likelihood, in place of observed and noise.
          type:
            - string
            - number
            - boolean
        model:
          $ref: "#/components/schemas/SimModel"
          description: The simulator.
        name:
          description: Your own words for the job, on one line of up to 200 characters. It changes no result.
          type:
            - string
            - number
            - boolean
        noise:
          additionalProperties:
            $ref: "#/components/schemas/CalibrateNoise"
          description: The noise on each observed quantity. Without it, a stochastic model's own randomness is the noise, and any other model gets normal noise of unknown size.
          type: object
        observed:
          $ref: "#/components/schemas/TableSource"
          description: "The data: columns named as outputs, each row a repeat, or a column t and columns named as states or defined names. A blank is unobserved."
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        samples:
          description: How many draws posterior.csv holds. The default is 4,000.
          format: int64
          type: integer
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
      required:
        - kind
      type: object
    CalibrateStudentNoise:
      additionalProperties: false
      properties:
        df:
          description: The degrees of freedom. The default is 4.
          type:
            - string
            - number
            - boolean
        mean:
          description: The default is the model's value.
          type:
            - string
            - number
            - boolean
        scale:
          description: What multiplies Student's t. By default it is fitted.
          type:
            - string
            - number
            - boolean
      type: object
    CalibrateTradeOff:
      properties:
        correlation:
          description: That of their ranks.
          format: double
          type: number
        parameters:
          items:
            type: string
          maxItems: 2
          minItems: 2
          type:
            - array
            - "null"
      required:
        - parameters
        - correlation
      type: object
    Caller:
      properties:
        local_jobs:
          description: Another owner, local, has jobs from before the service had tokens.
          type: boolean
        owner:
          type: string
      required:
        - owner
      type: object
    Check:
      properties:
        bytes:
          description: An estimate of the most memory that it would use.
          format: int64
          type: integer
        errors:
          description: Every fault in the spec.
          items:
            $ref: "#/components/schemas/LocatedFault"
          type:
            - array
            - "null"
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        runs:
          description: The most runs of the model that the job would make.
          format: int64
          type: integer
        valid:
          type: boolean
      required:
        - valid
      type: object
    Dataset:
      properties:
        bytes:
          format: int64
          type: integer
        id:
          description: "What a spec names it by, as {dataset: ID}. It derives from the content."
          type: string
        uploaded_at:
          format: date-time
          type: string
      required:
        - id
        - bytes
        - uploaded_at
      type: object
    DatasetPage:
      properties:
        datasets:
          items:
            $ref: "#/components/schemas/Dataset"
          type:
            - array
            - "null"
        next:
          description: The cursor of the next page. The last page has none.
          type: string
      required:
        - datasets
      type: object
    DesignCandidates:
      additionalProperties: false
      properties:
        columns:
          description: The table's columns that are inputs. The default is those named in parameters.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        grid:
          description: A grid with this many values of each parameter, both ends included.
          format: int64
          type: integer
        job:
          description: An exploration, from whose proposal to draw. The kernel then works in the coordinates where that proposal is even.
          type:
            - string
            - number
            - boolean
        sobol:
          description: This many Sobol points.
          format: int64
          type: integer
        table:
          $ref: "#/components/schemas/TableSource"
          description: A table with a row for each candidate.
      type: object
    DesignMark:
      properties:
        best:
          description: The logdet, or mutual information, of the best design so far.
          format: double
          type: number
        step:
          format: int64
          type: integer
        upper_bound:
          format: double
          type: number
      required:
        - step
        - best
      type: object
    DesignResult:
      properties:
        best:
          $ref: "#/components/schemas/SequentialBest"
          description: With a goal, the run that serves it best.
        candidates:
          description: The distinct candidates. It is absent if points moved freely.
          format: int64
          type: integer
        criterion:
          enum:
            - entropy
            - mutual_information
            - variance
            - projection
          type: string
        derivatives:
          description: The inputs whose derivatives are observed.
          items:
            type: string
          type:
            - array
            - "null"
        emulator:
          $ref: "#/components/schemas/EmulatorUse"
          description: Set if the model was an emulator.
        entropy:
          description: The entropy of all observations.
          format: double
          type: number
        entropy_of_derivatives:
          description: With derivatives, their entropy given the values.
          format: double
          type: number
        entropy_of_kept:
          description: The entropy of the kept points. The stages' add to it to make the whole.
          format: double
          type: number
        entropy_of_values:
          description: With derivatives, the entropy of the values alone.
          format: double
          type: number
        failed_runs:
          description: The runs that failed.
          format: int64
          type: integer
        failures:
          description: The commonest reasons for failing.
          items:
            $ref: "#/components/schemas/SimFailure"
          type:
            - array
            - "null"
        gap:
          description: How far the design is below the upper bound.
          format: double
          type: number
        goal:
          $ref: "#/components/schemas/SequentialGoal"
        history:
          description: How a search of one stage closed its gap.
          items:
            $ref: "#/components/schemas/DesignMark"
          type:
            - array
            - "null"
        indices:
          description: The position among the candidates, from 0, of each row of design.csv.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        inputs:
          description: The columns of design.csv that the kernel reads.
          items:
            type: string
          type:
            - array
            - "null"
        kept:
          description: The kept points that count.
          format: int64
          type: integer
        kernel:
          $ref: "#/components/schemas/GpKernelSpec"
        kernel_unknown:
          description: No kernel was named, and the points were not chosen under this one. It serves only to give logdet, the entropies and variance.
          type: boolean
        kind:
          const: design
          enum:
            - design
          type: string
        least_distance:
          description: The least distance between two points, in the kernel's coordinates.
          format: double
          type: number
        logdet:
          description: The log-determinant of the covariance of all observations.
          format: double
          type: number
        method:
          description: The method used.
          enum:
            - greedy
            - exchange
            - exact
          type: string
        mutual_information:
          description: That between the design and the other candidates, if it is the criterion.
          format: double
          type: number
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          description: How well the emulator predicts each output.
          items:
            $ref: "#/components/schemas/EmulatorSummary"
          type:
            - array
            - "null"
        proved:
          description: No design from these candidates is better by more than 1e-6.
          type: boolean
        runs:
          description: The runs made, retries included.
          format: int64
          type: integer
        scaling:
          $ref: "#/components/schemas/GpScaling"
          description: The coordinates in which the kernel, the derivatives and logdet are taken.
        share:
          $ref: "#/components/schemas/Estimate"
          description: With a boundary, the share of the prior or of the candidates in which its condition holds, by the emulator.
        size:
          description: The points added.
          format: int64
          type: integer
        stages:
          description: The batches, in the order of design.csv.
          items:
            $ref: "#/components/schemas/DesignStage"
          type:
            - array
            - "null"
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        upper_bound:
          description: No design has a greater logdet, or mutual_information if that is the criterion.
          format: double
          type: number
        variance:
          $ref: "#/components/schemas/RemainingVariance"
          description: The predictive variance that the design leaves.
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - method
        - criterion
        - size
        - logdet
        - entropy
        - proved
        - version
        - kind
        - stopped
      type: object
    DesignSpec:
      additionalProperties: false
      properties:
        batch:
          description: With a goal, how many runs to make side by side in each stage after the first. It sets the default stages.
          format: int64
          type: integer
        budget:
          $ref: "#/components/schemas/Budget"
          description: Caps on the job's effort.
        candidates:
          $ref: "#/components/schemas/DesignCandidates"
          description: The points to choose from. Without it, points move freely within the parameters.
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        covariance:
          $ref: "#/components/schemas/TableSource"
          description: The candidates' covariance matrix, in place of parameters, candidates and kernel.
        criterion:
          description: What makes a design good. Use variance for emulators and for sensors. It is the default, but that is entropy with a kernel, a covariance, method exact or a single input, and projection for a large design or two or three inputs off a map.
          enum:
            - entropy
            - mutual_information
            - variance
            - projection
          type: string
        data:
          $ref: "#/components/schemas/TableSource"
          description: A table of runs made earlier.
        derivatives:
          anyOf:
            - type: boolean
            - items:
                type: string
              type: array
          description: true for the derivatives by every continuous input, or a list of inputs.
        forbid:
          $ref: "#/components/schemas/TableSource"
          description: Candidates that may not be chosen, laid out as for keep. Their variance still counts.
        goal:
          $ref: "#/components/schemas/SequentialGoal"
          description: Steers the runs to an optimum or a boundary, in place of learning the outputs everywhere.
        keep:
          $ref: "#/components/schemas/TableSource"
          description: Points that are already run or placed. With a covariance, a column named index or name.
        kernel:
          $ref: "#/components/schemas/GpKernelSpec"
          description: How the output at one point covaries with that at another.
        kind:
          const: design
          description: The question to answer.
          enum:
            - design
          type: string
        method:
          description: How to search. The default is auto.
          enum:
            - auto
            - greedy
            - exchange
            - exact
          type: string
        model:
          $ref: "#/components/schemas/SimModel"
          description: The simulator.
        name:
          description: Your own words for the job, on one line of up to 200 characters. It changes no result.
          type:
            - string
            - number
            - boolean
        outputs:
          description: The outputs to emulate; in an emulate job, y stands for the series y[0], y[1] and so on. The default is the model's, or else every other column of numbers.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        readings:
          $ref: "#/components/schemas/TableSource"
          description: "In place of a covariance, a table to estimate it from: a column a site and a row a time. It may have gaps."
        region:
          $ref: "#/components/schemas/TableSource"
          description: The points at which variance is to be least, laid out as for keep. The default is the candidates, or the whole of the ranges.
        scaling:
          description: bounds takes each input to [0,1]; common keeps the proportions of a map; earth takes latitude and longitude, with theta per kilometre.
          enum:
            - bounds
            - common
            - earth
          type: string
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
        sites:
          description: The columns of readings that are sites. The default is every column of numbers but the time.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        size:
          description: How many points to add. The default is the sum of the stages.
          format: int64
          type: integer
        stages:
          description: The sizes of batches to choose in turn, each given those before.
          items:
            format: int64
            type: integer
          type: array
        target_error:
          description: Stops the design early, once every output's error over its standard deviation is no greater.
          format: double
          type: number
        transforms:
          additionalProperties:
            type:
              - string
              - number
              - boolean
          description: "log or none, for any of the outputs: the scale on which to fit it. The default is log for a model's output with scale: log, and otherwise cross-validation chooses."
          type: object
        warp:
          description: Lets the fit bend each input towards a log scale. The default is true.
          type: boolean
      required:
        - kind
      type: object
    DesignStage:
      properties:
        entropy:
          description: The entropy of its observations, given all before them.
          format: double
          type: number
        error:
          description: With a model, the largest cross-validated error of an output after it.
          format: double
          type: number
        proved:
          description: It is the best batch, given those before it.
          type: boolean
        size:
          format: int64
          type: integer
      required:
        - size
        - entropy
        - proved
      type: object
    EmulateDescription:
      properties:
        inputs:
          description: Those that vary.
          items:
            $ref: "#/components/schemas/EmulateInput"
          type:
            - array
            - "null"
        outputs:
          description: The columns that it predicts.
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - inputs
        - outputs
      type: object
    EmulateInput:
      properties:
        choices:
          description: Its values, in place of a range.
          items:
            type: string
          type:
            - array
            - "null"
        integer:
          type: boolean
        log:
          description: Whether it is on a log scale.
          type: boolean
        max:
          format: double
          type: number
        min:
          format: double
          type: number
        name:
          type: string
      required:
        - name
      type: object
    EmulateResult:
      properties:
        emulator:
          $ref: "#/components/schemas/EmulatorUse"
          description: Set if the model was an emulator.
        inputs:
          description: The inputs that vary.
          items:
            type: string
          type:
            - array
            - "null"
        kind:
          const: emulate
          enum:
            - emulate
          type: string
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          items:
            $ref: "#/components/schemas/EmulatorSummary"
          type:
            - array
            - "null"
        runs:
          description: The rows of data that have every input.
          format: int64
          type: integer
        scaling:
          $ref: "#/components/schemas/GpScaling"
          description: The coordinates in which the kernels work, before any warp.
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - runs
        - inputs
        - scaling
        - outputs
        - version
        - kind
        - stopped
      type: object
    EmulateSpec:
      additionalProperties: false
      properties:
        budget:
          $ref: "#/components/schemas/Budget"
          description: Caps on the job's effort.
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        data:
          $ref: "#/components/schemas/TableSource"
          description: A table of runs made earlier.
        derivatives:
          anyOf:
            - type: boolean
            - items:
                type: string
              type: array
          description: true for the derivatives by every continuous input, or a list of inputs.
        exact:
          description: Fits up to 10,000 runs exactly, which is slow. By default more than 4,096 are fitted by an approximation.
          type: boolean
        from:
          $ref: "#/components/schemas/KindReference"
          description: A finished job whose parameters and runs are the defaults for parameters and data.
        inputs:
          description: The columns of data to predict from. The default is the parameters.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        kernel:
          $ref: "#/components/schemas/GpKernelSpec"
          description: How the output at one point covaries with that at another.
        kind:
          const: emulate
          description: The question to answer.
          enum:
            - emulate
          type: string
        name:
          description: Your own words for the job, on one line of up to 200 characters. It changes no result.
          type:
            - string
            - number
            - boolean
        outputs:
          description: The outputs to emulate; in an emulate job, y stands for the series y[0], y[1] and so on. The default is the model's, or else every other column of numbers.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        scaling:
          description: bounds takes each input to [0,1]; common keeps the proportions of a map; earth takes latitude and longitude, with theta per kilometre.
          enum:
            - bounds
            - common
            - earth
          type: string
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
        transforms:
          additionalProperties:
            type:
              - string
              - number
              - boolean
          description: "log or none, for any of the outputs: the scale on which to fit it. The default is log for a model's output with scale: log, and otherwise cross-validation chooses."
          type: object
        warp:
          description: Lets the fit bend each input towards a log scale. The default is true.
          type: boolean
      required:
        - kind
      type: object
    EmulatedOutput:
      properties:
        error:
          description: Its error over its standard deviation, in the region that it was fitted for. Absent if that is not known.
          format: double
          type: number
        name:
          type: string
        noise:
          description: The standard deviation of the noise that the emulator leaves out.
          format: double
          type: number
      required:
        - name
      type: object
    EmulatorApproximation:
      properties:
        global:
          description: The points on which the global part rests.
          format: int64
          type: integer
        neighbours:
          description: The nearest points from which what it leaves is predicted.
          format: int64
          type: integer
        tested:
          description: The runs that were left out to measure the error and to calibrate the intervals.
          format: int64
          type: integer
      required:
        - global
        - neighbours
        - tested
      type: object
    EmulatorInputSummary:
      properties:
        derivative_noise:
          description: The standard deviation of the noise on its derivatives, over their root mean square.
          format: double
          type: number
        importance:
          description: "The share of the output's variance that involves this input: its total Sobol index."
          format: double
          type: number
        importance_interval:
          $ref: "#/components/schemas/EmulatorInterval"
          description: Its 95% interval, for the errors of the emulator and of Monte Carlo.
        main_effect:
          description: "The share that it explains alone: its first-order Sobol index."
          format: double
          type: number
        main_effect_interval:
          $ref: "#/components/schemas/EmulatorInterval"
          description: Its 95% interval.
        name:
          type: string
        warp:
          description: "How far its scale was bent: above 0 the low end is stretched, below 0 the high end."
          format: double
          type: number
      required:
        - name
      type: object
    EmulatorInterval:
      properties:
        lower:
          format: double
          type: number
        upper:
          format: double
          type: number
      required:
        - lower
        - upper
      type: object
    EmulatorSeriesSummary:
      properties:
        components:
          description: The principal components that are emulated.
          format: int64
          type: integer
        length:
          description: The number of values.
          format: int64
          type: integer
        truncation:
          description: The error that the components would leave if they were known exactly. It is part of error, and of the intervals.
          format: double
          type: number
        worst:
          description: The value that is predicted worst.
          type: string
        worst_error:
          description: Its error over its own standard deviation, or over 3% of the values' typical one if that is more.
          format: double
          type: number
      required:
        - length
        - components
        - truncation
      type: object
    EmulatorSummary:
      properties:
        approximation:
          $ref: "#/components/schemas/EmulatorApproximation"
          description: How the runs were used, if they were too many for an exact fit.
        calibration:
          description: The factor by which calibration widened the intervals.
          format: double
          type: number
        coverage:
          description: The share of the runs left out that their 95% intervals hold.
          format: double
          type: number
        dependent_inputs:
          description: The inputs vary together in the region, and their effects and indices take that into account.
          type: boolean
        derivatives:
          description: The derivative observations used.
          format: int64
          type: integer
        error:
          description: rmse over the standard deviation of the values.
          format: double
          type: number
        error_with_derivatives:
          description: The left-out error of the best model that uses the derivatives.
          format: double
          type: number
        error_without_derivatives:
          description: The left-out error of the best model that ignores them.
          format: double
          type: number
        inputs:
          items:
            $ref: "#/components/schemas/EmulatorInputSummary"
          type:
            - array
            - "null"
        kernel:
          $ref: "#/components/schemas/GpKernelSpec"
          description: The kernel chosen, on the scaled and warped inputs.
        left_out_error:
          description: The error of the runs left out alone. Each leaves with its derivatives, replicates and cluster.
          format: double
          type: number
        name:
          type: string
        noise:
          description: The standard deviation of the noise on a value, beyond any standard error given. If it varies, its root mean square.
          format: double
          type: number
        noise_range:
          $ref: "#/components/schemas/EmulatorInterval"
          description: The least and the greatest noise over the region, if it varies.
        raw_coverage:
          description: That share before calibration.
          format: double
          type: number
        refinements:
          description: Those of related_levels, varying_noise and varying_lengths that made the runs left out more likely.
          items:
            type: string
          type:
            - array
            - "null"
        rmse:
          description: "The root mean square error to expect at a new point: that of runs left out, raised where they cannot test the whole region."
          format: double
          type: number
        runs:
          description: The runs used, without repeats that agree.
          format: int64
          type: integer
        series:
          $ref: "#/components/schemas/EmulatorSeriesSummary"
          description: Set if the output is a series. Errors and indices are then those of all its values together.
        transform:
          description: The scale on which the output was fitted, and to which kernel and noise refer.
          enum:
            - none
            - log
          type: string
        trials:
          description: The models that were tried.
          items:
            $ref: "#/components/schemas/EmulatorTrialSummary"
          type:
            - array
            - "null"
      required:
        - name
        - runs
        - derivatives
        - kernel
        - noise
        - calibration
        - inputs
        - trials
      type: object
    EmulatorTrialSummary:
      properties:
        derivatives:
          type: boolean
        error:
          format: double
          type: number
        kernel:
          type: string
        refinements:
          items:
            type: string
          type:
            - array
            - "null"
        thinned:
          description: The kernel was fitted to one run from each cluster.
          type: boolean
        transform:
          enum:
            - none
            - log
          type: string
      required:
        - kernel
        - derivatives
      type: object
    EmulatorUse:
      properties:
        job:
          description: The job that fitted it.
          type: string
        outputs:
          items:
            $ref: "#/components/schemas/EmulatedOutput"
          type:
            - array
            - "null"
      required:
        - job
        - outputs
      type: object
    EntropyReduction:
      properties:
        columns:
          description: How many numbers there were.
          format: int64
          type: integer
        components:
          description: How many components stand for them.
          format: int64
          type: integer
        output:
          description: The series, or "outputs" for many single numbers taken together.
          type: string
        variance_kept:
          description: The share of their variance that the components keep.
          format: double
          type: number
      required:
        - output
        - columns
        - components
        - variance_kept
      type: object
    Estimate:
      properties:
        lower:
          format: double
          type: number
        upper:
          format: double
          type: number
        value:
          format: double
          type: number
      required:
        - value
        - lower
        - upper
      type: object
    ExamplesExample:
      properties:
        name:
          type: string
        summary:
          type: string
        text:
          type: string
      required:
        - name
        - summary
        - text
      type: object
    ExploreAxisNoise:
      properties:
        all_noise:
          description: Whether the parameters make no measurable difference to its mean.
          type: boolean
        axis:
          type: string
        share:
          format: double
          type: number
        share_se:
          format: double
          type: number
      required:
        - axis
        - share
        - share_se
        - all_noise
      type: object
    ExploreComparison:
      properties:
        edge_bias:
          description: How much gain the estimate can show for runs that only crowd the outputs' edges. It grows with their dimension.
          format: double
          type: number
        gain:
          description: learned − uniform. Its exponential is the ratio of the volumes that the two cover evenly.
          format: double
          type: number
        gain_se:
          description: The standard error of the gain.
          format: double
          type: number
        improved:
          description: Whether the gain is above edge_bias by three standard errors.
          type: boolean
        learned:
          description: The entropy of its outputs, in nats and the user's units.
          format: double
          type: number
        runs:
          description: The fresh rows behind each entropy.
          format: int64
          type: integer
        uniform:
          format: double
          type: number
      required:
        - learned
        - uniform
        - gain
        - gain_se
        - edge_bias
        - improved
        - runs
      type: object
    ExploreFailures:
      properties:
        probability:
          $ref: "#/components/schemas/Probability"
          description: The chance under the prior that a row fails.
        reasons:
          description: The commonest reasons.
          items:
            $ref: "#/components/schemas/SimFailure"
          type:
            - array
            - "null"
        rule:
          $ref: "#/components/schemas/BehaviourRule"
          description: Where runs fail, if a short rule clearly tells.
        share:
          $ref: "#/components/schemas/BehaviourShare"
          description: The share of fresh rows that fail.
      required:
        - share
      type: object
    ExploreFlowSpec:
      additionalProperties: false
      properties:
        bins:
          description: The bins of each layer's spline; 0 makes the layers affine.
          format: int64
          type: integer
        blocks:
          description: The residual blocks in each layer's network.
          format: int64
          type: integer
        hidden:
          description: The width of each layer's network.
          format: int64
          type: integer
        layers:
          description: The number of layers.
          format: int64
          type: integer
        masks:
          description: coupling, the default, is quick in both directions. autoregressive is the paper's.
          enum:
            - coupling
            - autoregressive
          type: string
      type: object
    ExploreMeasured:
      properties:
        axes:
          description: The outputs, or components of them, that were used.
          items:
            type: string
          type:
            - array
            - "null"
        constant:
          description: The outputs set aside as they never changed.
          items:
            type: string
          type:
            - array
            - "null"
        determined:
          description: Those set aside as linear functions of the others.
          items:
            type: string
          type:
            - array
            - "null"
        dimensions:
          description: The dimension of the surface that they lie on.
          format: int64
          type: integer
        reductions:
          description: The wide outputs that were reduced to components.
          items:
            $ref: "#/components/schemas/EntropyReduction"
          type:
            - array
            - "null"
        tails:
          description: The heavy tails that were compressed.
          items:
            $ref: "#/components/schemas/ExploreTail"
          type:
            - array
            - "null"
      required:
        - axes
        - dimensions
      type: object
    ExploreNamedBehaviour:
      additionalProperties: false
      properties:
        name:
          description: What to call it.
          type:
            - string
            - number
            - boolean
        where:
          description: A condition on outputs and parameters.
          type:
            - string
            - number
            - boolean
      required:
        - name
        - where
      type: object
    ExploreNoise:
      properties:
        axes:
          items:
            $ref: "#/components/schemas/ExploreAxisNoise"
          type:
            - array
            - "null"
        pairs:
          description: How many points were run twice to measure it.
          format: int64
          type: integer
        share:
          description: The share of variance that is noise, averaged over the axes.
          format: double
          type: number
      required:
        - share
        - axes
        - pairs
      type: object
    ExploreOptimiserSpec:
      additionalProperties: false
      properties:
        anneal:
          description: Whether the rate falls to zero as training goes on. The default is true.
          type: boolean
        rate:
          description: The learning rate. The default is 0.003, or 0.0015 for the pathwise method.
          format: double
          type: number
        weight_decay:
          description: The decay of the weights, for each unit of learning rate.
          format: double
          type: number
      type: object
    ExplorePathwiseSpec:
      additionalProperties: false
      properties:
        batch:
          description: The points run in each epoch.
          format: int64
          type: integer
        epochs:
          description: The most epochs. By default the budget alone limits them.
          format: int64
          type: integer
        patience:
          description: Stop after this many epochs in a row with no new highest entropy. By default it never does.
          format: int64
          type: integer
        surrogate:
          description: How an agent model's draws are differentiated. The default is straight_through.
          enum:
            - gumbel
            - straight_through
          type: string
        temperature:
          description: The temperature of the gumbel surrogate. The default is 0.1.
          format: double
          type: number
      type: object
    ExploreResult:
      properties:
        behaviours:
          description: "The catalogue: the named ones, and then the regimes, from those that uniform sampling shows least."
          items:
            $ref: "#/components/schemas/Behaviour"
          type:
            - array
            - "null"
        bounds:
          description: The ends of parameters' ranges against which the learned runs press.
          items:
            $ref: "#/components/schemas/BehaviourBound"
          type:
            - array
            - "null"
        continuum:
          description: Whether the runs show a single regime, with no point mass or gap in it.
          type: boolean
        curve:
          description: The learning curve. Small batches read a little high.
          items:
            $ref: "#/components/schemas/ExploreStep"
          type:
            - array
            - "null"
        emulator:
          $ref: "#/components/schemas/EmulatorUse"
          description: Set if the model was an emulator.
        entropy:
          $ref: "#/components/schemas/ExploreComparison"
          description: Absent if no output varies.
        failed_runs:
          description: How many of the runs failed.
          format: int64
          type: integer
        failures:
          $ref: "#/components/schemas/ExploreFailures"
          description: Present if any run failed.
        importance:
          description: How much each parameter matters under the prior, the greatest first.
          items:
            $ref: "#/components/schemas/BehaviourImportance"
          type:
            - array
            - "null"
        kind:
          const: explore
          enum:
            - explore
          type: string
        measured:
          $ref: "#/components/schemas/ExploreMeasured"
          description: What the entropy was taken of.
        method:
          description: "What gave the proposal: uniform if what was learned did no better."
          enum:
            - reweight
            - pathwise
            - uniform
          type: string
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        noise:
          $ref: "#/components/schemas/ExploreNoise"
          description: Present for a model that is, or may be, stochastic.
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          description: The outputs in samples.csv and uniform.csv.
          items:
            $ref: "#/components/schemas/RunsOutputColumns"
          type:
            - array
            - "null"
        replayed_runs:
          description: How many runs were then made again, to see whether they had settled.
          format: int64
          type: integer
        report_runs:
          description: The further runs made for the report.
          format: int64
          type: integer
        runs:
          description: The runs that counted against the budget.
          format: int64
          type: integer
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        unsettled:
          $ref: "#/components/schemas/BehaviourUnsettled"
          description: How many fresh runs were still changing when they ended. Absent if that is not known.
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - runs
        - report_runs
        - outputs
        - version
        - kind
        - stopped
        - method
        - measured
        - failed_runs
        - behaviours
      type: object
    ExploreSpec:
      additionalProperties: false
      properties:
        aggregate:
          anyOf:
            - type: string
            - items:
                type: string
              type: array
          description: "What to explore of a point's replicates: mean (the default), sd, median, a quantile such as q90, or a list of those."
        behaviours:
          description: Behaviours to measure beside those that are found. They may overlap.
          items:
            $ref: "#/components/schemas/ExploreNamedBehaviour"
          type: array
        budget:
          $ref: "#/components/schemas/Budget"
          description: Caps on the job's effort.
        clusters:
          description: The number of behaviours to find. By default there are as many as the model has regimes; more cut a continuum into slices.
          format: int64
          type: integer
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        data:
          $ref: "#/components/schemas/TableSource"
          description: A table of runs made earlier.
        flow:
          $ref: "#/components/schemas/ExploreFlowSpec"
          description: The shape of the normalising flow.
        from:
          $ref: "#/components/schemas/KindReference"
          description: A finished exploration to go on from, with a larger budget. Its model is used unless one is given.
        kind:
          const: explore
          description: The question to answer.
          enum:
            - explore
          type: string
        method:
          description: How to learn. The default is auto.
          enum:
            - auto
            - reweight
            - pathwise
          type: string
        model:
          $ref: "#/components/schemas/SimModel"
          description: The simulator.
        name:
          description: Your own words for the job, on one line of up to 200 characters. It changes no result.
          type:
            - string
            - number
            - boolean
        optimiser:
          $ref: "#/components/schemas/ExploreOptimiserSpec"
          description: The settings of AdamW.
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        pathwise:
          $ref: "#/components/schemas/ExplorePathwiseSpec"
          description: The settings of the pathwise method.
        replicates:
          description: How many runs to make at each point. The default is 1.
          format: int64
          type: integer
        samples:
          description: Fresh runs from the proposal, and as many uniform ones, for the report. The default is 10,000, or a tenth to a sixth of the budget for an external model.
          format: int64
          type: integer
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
      required:
        - kind
      type: object
    ExploreStep:
      properties:
        entropy:
          description: The entropy of the last batch, as measured at the time.
          format: double
          type: number
        method:
          enum:
            - reweight
            - pathwise
          type: string
        runs:
          description: The runs that learning had made.
          format: int64
          type: integer
      required:
        - runs
        - entropy
        - method
      type: object
    ExploreTail:
      properties:
        above:
          format: double
          type: number
        below:
          format: double
          type: number
        output:
          type: string
      required:
        - output
      type: object
    Fault:
      properties:
        field:
          type: string
        message:
          type: string
      required:
        - field
        - message
      type: object
    File:
      properties:
        bytes:
          description: Its size, if it is stored and not drawn on demand.
          format: int64
          type: integer
        name:
          type: string
      required:
        - name
      type: object
    FileList:
      properties:
        files:
          items:
            $ref: "#/components/schemas/File"
          type:
            - array
            - "null"
      required:
        - files
      type: object
    GpAxis:
      properties:
        angle:
          description: Its part in a place on the earth.
          enum:
            - latitude
            - longitude
          type: string
        column:
          description: The position of its value in a point, from 0.
          format: int64
          type: integer
        labels:
          description: The choices; a point holds the index of one.
          items:
            type: string
          type:
            - array
            - "null"
        log:
          type: boolean
        max:
          format: double
          type: number
        min:
          format: double
          type: number
        name:
          type: string
        span:
          description: The length that counts as 1; on a log scale, in natural logarithms.
          format: double
          type: number
        whole:
          description: It is an integer or a choice, and so has no derivative.
          type: boolean
      required:
        - name
        - column
        - min
        - max
      type: object
    GpKernelSpec:
      additionalProperties: false
      properties:
        nugget:
          description: The variance of the noise on each observation. A design has none by default, and an emulator estimates it.
          format: double
          type: number
        power:
          description: The exponent of an exponential kernel, above 0 and at most 2. The default is 1.
          format: double
          type: number
        theta:
          anyOf:
            - type: number
            - items:
                type: number
              type: array
          description: "How fast correlation falls with distance: one number, or one for each input."
        trend:
          description: A polynomial with unknown coefficients, added to the process.
          enum:
            - none
            - constant
            - linear
            - quadratic
          type: string
        trend_covariance:
          anyOf:
            - type: number
            - items:
                type: number
              type: array
            - items:
                items:
                  type: number
                type: array
              type: array
          description: "The prior covariance of the trend's coefficients, in units of variance: a number, a diagonal or a matrix. The default is 1."
        type:
          description: The form of the correlation.
          enum:
            - exponential
            - gaussian
            - brownian
            - matern32
            - matern52
          type: string
        variance:
          description: The variance of the process. The default is 1.
          format: double
          type: number
      type: object
    GpScaling:
      properties:
        axes:
          description: The columns that the kernel reads.
          items:
            $ref: "#/components/schemas/GpAxis"
          type:
            - array
            - "null"
        method:
          description: How the inputs were brought to one scale.
          enum:
            - bounds
            - common
            - earth
            - proposal
          type: string
      required:
        - method
        - axes
      type: object
    HitRate:
      properties:
        rate:
          format: double
          type: number
        runs:
          description: How many held-out runs it was measured on.
          format: int64
          type: integer
        se:
          description: Its standard error.
          format: double
          type: number
      required:
        - rate
        - se
        - runs
      type: object
    Holding:
      properties:
        runs:
          description: The ids of the runs that the request took effect on.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        state:
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - cancelled
          type: string
      required:
        - state
        - runs
      type: object
    KindDraws:
      properties:
        hit_rate:
          $ref: "#/components/schemas/HitRate"
          description: How often a run at these points meets the condition. Absent if too few stored runs can tell.
        points:
          items:
            additionalProperties: {}
            type: object
          type:
            - array
            - "null"
      required:
        - points
      type: object
    KindReference:
      additionalProperties: false
      properties:
        job:
          description: Its id or, for gamut run, its folder.
          type:
            - string
            - number
            - boolean
      required:
        - job
      type: object
    LocatedFault:
      properties:
        field:
          type: string
        line:
          description: The line of the field or of its nearest parent, from 1. Absent if the spec has neither.
          format: int64
          type: integer
        message:
          type: string
      required:
        - field
        - message
      type: object
    ModelList:
      properties:
        models:
          items:
            $ref: "#/components/schemas/BundledModel"
          type:
            - array
            - "null"
      required:
        - models
      type: object
    NetworkSize:
      properties:
        agents:
          description: The number of distinct ids.
          format: int64
          type: integer
        directed:
          type: boolean
        edges:
          description: The number of distinct pairs of neighbours.
          format: int64
          type: integer
        unused_weight:
          description: A column that could hold weights, though the spec names none.
          type: string
        weight:
          description: The column that the weights were read from.
          type: string
      required:
        - agents
        - edges
      type: object
    Offer:
      properties:
        runs:
          description: The runs that are now leased to you, if any.
          items:
            $ref: "#/components/schemas/Run"
          type:
            - array
            - "null"
        state:
          description: The job's state. Ask again until it has ended.
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - cancelled
          type: string
      required:
        - state
        - runs
      type: object
    Page:
      properties:
        jobs:
          items:
            $ref: "#/components/schemas/Status"
          type:
            - array
            - "null"
        next:
          description: The cursor of the next page. The last page has none.
          type: string
      required:
        - jobs
      type: object
    Probability:
      properties:
        effective_hits:
          description: How many hits of equal weight would tell as much.
          format: double
          type: number
        hits:
          description: How many runs met the condition.
          format: int64
          type: integer
        lower:
          format: double
          type: number
        rough:
          description: Whether the hits are too few to tell the value. The interval still holds.
          type: boolean
        upper:
          format: double
          type: number
        value:
          description: The estimate. It is 0 if no run was a hit, and then only upper says anything.
          format: double
          type: number
      required:
        - value
        - lower
        - upper
        - hits
        - effective_hits
        - rough
      type: object
    ProbabilityRange:
      properties:
        choices:
          description: For labels, those that a twentieth or more of the region has.
          items:
            type: string
          type:
            - array
            - "null"
        lower:
          description: The 5% quantile.
          format: double
          type: number
        median:
          format: double
          type: number
        name:
          type: string
        upper:
          description: The 95% quantile.
          format: double
          type: number
      required:
        - name
        - lower
        - median
        - upper
      type: object
    ProbabilityRegion:
      properties:
        parameters:
          description: The parameters that lie otherwise here than under the prior, those that differ most first.
          items:
            $ref: "#/components/schemas/ProbabilityRange"
          type:
            - array
            - "null"
        probability:
          $ref: "#/components/schemas/Probability"
      required:
        - probability
        - parameters
      type: object
    ProbabilityRequest:
      properties:
        where:
          description: A condition on outputs, parameters and behaviour, such as S > 0.3 && I > 0.3.
          type: string
      required:
        - where
      type: object
    ProbabilityResult:
      properties:
        emulated:
          description: The estimate is an emulator's, corrected by fresh runs. The rows of draws.csv were then judged by the emulator.
          type: boolean
        emulator:
          $ref: "#/components/schemas/EmulatorUse"
          description: Set if the model was an emulator.
        failed_runs:
          format: int64
          type: integer
        failing:
          $ref: "#/components/schemas/Probability"
          description: The chance of a run that fails, if any did. Its value is 0 if only runs of the search did.
        failures:
          description: The commonest reasons for failing.
          items:
            $ref: "#/components/schemas/SimFailure"
          type:
            - array
            - "null"
        kind:
          const: probability
          enum:
            - probability
          type: string
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        probability:
          $ref: "#/components/schemas/Probability"
          description: The chance under the prior that a run succeeds and meets the condition.
        regions:
          description: The separate parts of the event that the runs found, the likeliest first.
          items:
            $ref: "#/components/schemas/ProbabilityRegion"
          type:
            - array
            - "null"
        runs:
          description: The runs made.
          format: int64
          type: integer
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        version:
          description: The format of this file.
          format: int64
          type: integer
        where:
          type: string
      required:
        - where
        - probability
        - emulated
        - regions
        - runs
        - version
        - kind
        - stopped
      type: object
    ProbabilitySpec:
      additionalProperties: false
      properties:
        budget:
          $ref: "#/components/schemas/Budget"
          description: Caps on the job's effort.
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        kind:
          const: probability
          description: The question to answer.
          enum:
            - probability
          type: string
        model:
          $ref: "#/components/schemas/SimModel"
          description: The simulator.
        name:
          description: Your own words for the job, on one line of up to 200 characters. It changes no result.
          type:
            - string
            - number
            - boolean
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
        where:
          description: "The event: a condition on outputs and parameters, such as stress > 500."
          type:
            - string
            - number
            - boolean
      required:
        - where
        - kind
      type: object
    Problem:
      properties:
        detail:
          type: string
        errors:
          description: Every fault in the input, each under its field.
          items:
            $ref: "#/components/schemas/Fault"
          type:
            - array
            - "null"
        status:
          format: int64
          type: integer
        title:
          description: The name of the HTTP status.
          type: string
      required:
        - title
        - status
        - detail
      type: object
    Progress:
      properties:
        entropy:
          description: The entropy of the latest outputs, in nats.
          format: double
          type: number
        fraction:
          description: The share of the work that is done, from 0 to 1.
          format: double
          type: number
        gap:
          description: How far the best design may be from the optimum.
          format: double
          type: number
        logdet:
          description: The log-determinant of the best design so far.
          format: double
          type: number
        nodes:
          description: The nodes that branch and bound has visited.
          format: int64
          type: integer
        phase:
          description: What the job is doing.
          type: string
        runs:
          description: The runs made so far.
          format: int64
          type: integer
        seconds:
          description: The time spent computing, over all resumes.
          format: double
          type: number
      required:
        - fraction
        - seconds
      type: object
    Receipt:
      properties:
        failed:
          description: Those of them that tell of a failed run.
          format: int64
          type: integer
        ignored:
          description: The answers to runs that were told before, or that the job no longer wants.
          format: int64
          type: integer
        state:
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - cancelled
          type: string
        stored:
          description: The answers that were new, and are now on disk.
          format: int64
          type: integer
      required:
        - state
        - stored
        - failed
        - ignored
      type: object
    RemainingVariance:
      properties:
        max:
          format: double
          type: number
        mean:
          format: double
          type: number
        points:
          description: "How many points it was taken at: every point of the region or every candidate, or an even sample."
          format: int64
          type: integer
        prior_mean:
          description: The mean before any observation.
          format: double
          type: number
      required:
        - points
        - mean
        - max
        - prior_mean
      type: object
    Result:
      discriminator:
        mapping:
          calibrate: "#/components/schemas/CalibrateResult"
          design: "#/components/schemas/DesignResult"
          emulate: "#/components/schemas/EmulateResult"
          explore: "#/components/schemas/ExploreResult"
          probability: "#/components/schemas/ProbabilityResult"
          sensitivity: "#/components/schemas/SensitivityResult"
          simulate: "#/components/schemas/SimulateResult"
        propertyName: kind
      oneOf:
        - $ref: "#/components/schemas/ExploreResult"
        - $ref: "#/components/schemas/DesignResult"
        - $ref: "#/components/schemas/EmulateResult"
        - $ref: "#/components/schemas/SimulateResult"
        - $ref: "#/components/schemas/SensitivityResult"
        - $ref: "#/components/schemas/CalibrateResult"
        - $ref: "#/components/schemas/ProbabilityResult"
    Run:
      properties:
        derivatives:
          description: The parameters whose derivatives are wanted, if the model has them.
          items:
            type: string
          type:
            - array
            - "null"
        id:
          description: The run's number within its job, which its answer repeats.
          format: int64
          type: integer
        parameters:
          additionalProperties: {}
          description: "Every parameter's value by name: a number, or the label of a choice."
          type: object
        seed:
          description: What a random model seeds itself with, from 0 to 2147483647.
          format: int32
          type: integer
      required:
        - id
        - seed
        - parameters
      type: object
    RunList:
      properties:
        runs:
          description: The ids of the runs.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
      required:
        - runs
      type: object
    RunsOutputColumns:
      properties:
        choices:
          description: Its labels, if it is one.
          items:
            type: string
          type:
            - array
            - "null"
        columns:
          description: Its own name, or one for each point of a series.
          items:
            type: string
          type:
            - array
            - "null"
        log:
          description: Whether it was explored on a log scale.
          type: boolean
        name:
          type: string
      required:
        - name
        - columns
      type: object
    SampleRequest:
      properties:
        "n":
          description: How many points to draw.
          format: int64
          type: integer
        seed:
          description: The same seed gives the same points.
          format: int64
          type: integer
        where:
          description: "An outcome that the points should lead to: a condition on outputs, parameters and behaviour, such as S > 0.3 && I > 0.3."
          type: string
      required:
        - "n"
      type: object
    SensitivityInput:
      properties:
        first:
          $ref: "#/components/schemas/Estimate"
          description: The share of the variance that it explains alone.
        name:
          type: string
        total:
          $ref: "#/components/schemas/Estimate"
          description: The share that involves it, alone or with others.
      required:
        - name
        - first
        - total
      type: object
    SensitivityOutput:
      properties:
        chance:
          $ref: "#/components/schemas/Estimate"
          description: For a random model, the share of the variance that remains with every parameter fixed.
        inputs:
          description: The free parameters, in the spec's order. Empty if the output never varied.
          items:
            $ref: "#/components/schemas/SensitivityInput"
          type:
            - array
            - "null"
        length:
          description: The points of a series. Its indices are then those of all points, weighted by their variances, and its mean, sd and quantiles those of the last.
          format: int64
          type: integer
        mean:
          format: double
          type: number
        mean_interval:
          description: Its 95% interval.
          items:
            format: double
            type: number
          maxItems: 2
          minItems: 2
          type:
            - array
            - "null"
        name:
          type: string
        quantiles:
          items:
            $ref: "#/components/schemas/SensitivityQuantile"
          type:
            - array
            - "null"
        sd:
          format: double
          type: number
        unexplained:
          description: The share of the variance that the surrogate left, chance included. The intervals allow for it.
          format: double
          type: number
        where:
          description: The condition, if this is a behaviour or a label. Its mean is then its probability.
          type: string
      required:
        - name
        - mean
        - mean_interval
        - sd
        - unexplained
        - inputs
      type: object
    SensitivityQuantile:
      properties:
        level:
          format: double
          type: number
        lower:
          description: The lower end of its 95% interval, unless the runs are too few to bound it.
          format: double
          type: number
        upper:
          format: double
          type: number
        value:
          format: double
          type: number
      required:
        - level
        - value
      type: object
    SensitivityResult:
      properties:
        emulator:
          $ref: "#/components/schemas/EmulatorUse"
          description: Set if the model was an emulator.
        failed_runs:
          format: int64
          type: integer
        failures:
          description: The commonest reasons for failing.
          items:
            $ref: "#/components/schemas/SimFailure"
          type:
            - array
            - "null"
        kind:
          const: sensitivity
          enum:
            - sensitivity
          type: string
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          description: The model's outputs, then each label of a label output, then the named behaviours.
          items:
            $ref: "#/components/schemas/SensitivityOutput"
          type:
            - array
            - "null"
        radial:
          description: Whether runs were spent on moving one parameter at a time, as the surrogates alone were not good enough.
          type: boolean
        runs:
          description: The runs made.
          format: int64
          type: integer
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - runs
        - radial
        - outputs
        - version
        - kind
        - stopped
      type: object
    SensitivitySpec:
      additionalProperties: false
      properties:
        behaviours:
          description: Conditions whose truth is analysed as if it were an output.
          items:
            $ref: "#/components/schemas/ExploreNamedBehaviour"
          type: array
        budget:
          $ref: "#/components/schemas/Budget"
          description: Caps on the job's effort.
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        kind:
          const: sensitivity
          description: The question to answer.
          enum:
            - sensitivity
          type: string
        model:
          $ref: "#/components/schemas/SimModel"
          description: The simulator.
        name:
          description: Your own words for the job, on one line of up to 200 characters. It changes no result.
          type:
            - string
            - number
            - boolean
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
      required:
        - kind
      type: object
    SequentialBest:
      properties:
        mean:
          $ref: "#/components/schemas/Estimate"
          description: For a noisy output, its mean there by the emulator, which picked the run.
        outputs:
          additionalProperties:
            format: double
            type: number
          description: What that run gave.
          type: object
        parameters:
          additionalProperties: {}
          type: object
      required:
        - parameters
        - outputs
      type: object
    SequentialGoal:
      additionalProperties: false
      properties:
        boundary:
          description: A condition on one output, such as y > 3, whose edge is wanted.
          type:
            - string
            - number
            - boolean
        maximise:
          description: The output whose greatest value is wanted.
          type:
            - string
            - number
            - boolean
        minimise:
          description: The output whose least value is wanted.
          type:
            - string
            - number
            - boolean
      type: object
    Share:
      properties:
        held:
          description: How many of the runs under way are still wanted.
          format: int64
          type: integer
        runs:
          description: The runs that are now leased to you, in order.
          items:
            $ref: "#/components/schemas/SharedRun"
          type:
            - array
            - "null"
        state:
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - cancelled
          type: string
        terms:
          $ref: "#/components/schemas/Terms"
          description: Absent unless the job is sharing its runs.
      required:
        - state
        - held
      type: object
    SharedAnswer:
      properties:
        approximations:
          items:
            type: string
          type:
            - array
            - "null"
        failure:
          type: string
        id:
          format: int64
          type: integer
        jacobian:
          contentEncoding: base64
          type: string
        notes:
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          contentEncoding: base64
          type: string
        scores:
          contentEncoding: base64
          type: string
        work:
          items:
            format: double
            type: number
          type:
            - array
            - "null"
      required:
        - id
        - outputs
      type: object
    SharedRun:
      properties:
        id:
          format: int64
          type: integer
        point:
          contentEncoding: base64
          description: Like all lists of numbers here, little-endian float64, which keeps every bit.
          type: string
        seed:
          format: int32
          type: integer
      required:
        - id
        - seed
        - point
      type: object
    SimAgents:
      additionalProperties: false
      properties:
        attributes:
          $ref: "#/components/schemas/TableSource"
          description: A table with an agent's id in its first column. Probabilities may read the others by name.
        initial:
          additionalProperties:
            anyOf:
              - type:
                  - string
                  - number
                  - boolean
              - $ref: "#/components/schemas/SimCount"
          description: The probability that an agent starts in each state, or a count. The first state takes the rest.
          type: object
        initial_counts:
          additionalProperties:
            $ref: "#/components/schemas/SimCount"
          description: The states that an exact number of agents start in. They may also be given under initial.
          type: object
        network:
          $ref: "#/components/schemas/SimNetwork"
          description: Who is whose neighbour. One network serves all the runs of a job.
        states:
          description: The states that an agent can be in.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        transitions:
          description: The changes of state. Those out of one state are tried in this order, each with its own draw.
          items:
            $ref: "#/components/schemas/SimTransition"
          type: array
      type: object
    SimComplete:
      additionalProperties: false
      properties:
        nodes:
          description: The number of agents.
          format: int64
          type: integer
      required:
        - nodes
      type: object
    SimCount:
      additionalProperties: false
      properties:
        count:
          description: A whole number, or an expression of the parameters that gives one.
          type:
            - string
            - number
            - boolean
      required:
        - count
      type: object
    SimEvent:
      additionalProperties: false
      properties:
        at:
          description: The time at which it happens, or first happens. It may read parameters.
          type:
            - string
            - number
            - boolean
        at_start:
          description: A condition that holds at time 0 counts as having become true.
          type: boolean
        delay:
          description: How long after its condition becomes true it happens.
          type:
            - string
            - number
            - boolean
        every:
          description: The time between repeats.
          type:
            - string
            - number
            - boolean
        lapses:
          description: It is called off if its condition turns false before it happens.
          type: boolean
        priority:
          description: Of the events that are due at one time, that with the highest priority happens first.
          type:
            - string
            - number
            - boolean
        set:
          additionalProperties:
            type:
              - string
              - number
              - boolean
          description: The new value of each state that it changes, from the values just before. at_trigger(x) is x as it was when the condition became true.
          type: object
        until:
          description: The last time at which it may repeat (the end of the run by default).
          type:
            - string
            - number
            - boolean
        when:
          description: In place of a time, a condition. The event happens each time that it turns from false to true.
          type:
            - string
            - number
            - boolean
      required:
        - set
      type: object
    SimFailure:
      properties:
        reason:
          type: string
        runs:
          format: int64
          type: integer
      required:
        - reason
        - runs
      type: object
    SimInput:
      additionalProperties: false
      properties:
        between:
          description: linear (the default) joins the rows by straight lines. hold keeps each value until the next.
          enum:
            - linear
            - hold
          type: string
        column:
          description: The column of its values (its own name by default). Rows in which it is blank are skipped.
          type:
            - string
            - number
            - boolean
        name:
          description: The name that expressions use.
          type:
            - string
            - number
            - boolean
        table:
          $ref: "#/components/schemas/TableSource"
          description: A table with a row for each time.
        time:
          description: The column of times (t or time by default).
          type:
            - string
            - number
            - boolean
      required:
        - name
        - table
      type: object
    SimLattice:
      additionalProperties: false
      properties:
        columns:
          description: The width of the grid.
          format: int64
          type: integer
        neighbours:
          description: 4 (the default), or 8 to join diagonals too.
          format: int64
          type: integer
        rows:
          description: The height of the grid.
          format: int64
          type: integer
        wrap:
          description: Joins opposite borders, to make a torus.
          type: boolean
      required:
        - rows
        - columns
      type: object
    SimModel:
      additionalProperties: false
      properties:
        agents:
          $ref: "#/components/schemas/SimAgents"
          description: The population of an agent model.
        builtin:
          description: A bundled model. Keys given beside it replace its own.
          type:
            - string
            - number
            - boolean
        define:
          additionalProperties:
            type:
              - string
              - number
              - boolean
          description: Named sub-expressions, in any order.
          type: object
        duration:
          description: How long an ODE or SDE runs.
          format: double
          type: number
        events:
          description: Changes to the states of an ODE, an SDE or a map that take no time, such as doses.
          items:
            $ref: "#/components/schemas/SimEvent"
          type: array
        external:
          description: The runs are answered by the user's own program.
          type: boolean
        inputs:
          description: Quantities that follow a table over time, for an ODE, an SDE or a map.
          items:
            $ref: "#/components/schemas/SimInput"
          type: array
        job:
          description: A finished job whose emulator stands in for the model. Its parameters and outputs are the defaults.
          type:
            - string
            - number
            - boolean
        max_steps:
          description: How many steps a run of an ODE may try before it fails (100000 by default).
          format: int64
          type: integer
        noises:
          description: Names for Brownian motions that the states of an SDE share.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        outputs:
          description: What a run puts out.
          items:
            $ref: "#/components/schemas/SimOutput"
          type: array
        reactions:
          description: Reactions among the states, which add to their rates.
          items:
            $ref: "#/components/schemas/SimReaction"
          type: array
        sbml:
          $ref: "#/components/schemas/SimSBML"
          description: An SBML file, which gives the states, reactions and events.
        states:
          description: The variables of an ODE, an SDE or a map.
          items:
            $ref: "#/components/schemas/SimState"
          type: array
        steps:
          description: How many steps a map or an agent model takes. For an SDE, how many the duration is cut into (by default 1000, or more if its accuracy needs them).
          format: int64
          type: integer
        stochastic:
          description: The states are counts, and reactions happen one at a time, at random.
          type: boolean
        tolerance:
          description: The relative error allowed in each step of an ODE (1e-8 by default).
          format: double
          type: number
      type: object
    SimNetwork:
      additionalProperties: false
      properties:
        columns:
          description: The two columns of edges that name the agents. Needed unless their names or contents make them evident.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        complete:
          $ref: "#/components/schemas/SimComplete"
          description: Everyone is everyone's neighbour.
        directed:
          description: An edge makes its first end a neighbour of its second, and not the other way round.
          type: boolean
        edges:
          $ref: "#/components/schemas/TableSource"
          description: A table with a row for each pair of neighbours, or an adjacency matrix.
        lattice:
          $ref: "#/components/schemas/SimLattice"
          description: A square grid.
        random:
          $ref: "#/components/schemas/SimRandom"
          description: Each pair is joined with the same chance (Erdős-Rényi).
        seed:
          description: Picks the small_world or random network, whatever the seed of the job.
          format: int64
          type: integer
        small_world:
          $ref: "#/components/schemas/SimSmallWorld"
          description: A ring with some edges moved at random (Watts-Strogatz).
        weight:
          description: The column of edges that holds their weights, or entries for an adjacency matrix. neighbours(X) and degree then add up weights.
          type:
            - string
            - number
            - boolean
      type: object
    SimOutput:
      additionalProperties: false
      properties:
        choices:
          description: "Makes it a label: one of these texts."
          items:
            type:
              - string
              - number
              - boolean
          type: array
        length:
          description: For a series from an external model, how many numbers it has.
          format: int64
          type: integer
        max:
          description: The upper end of the range of interest.
          format: double
          type: number
        min:
          description: The lower end of the range of interest.
          format: double
          type: number
        name:
          description: The name of its column in tables.
          type:
            - string
            - number
            - boolean
        resolution:
          description: Differences below this do not matter. The default is 1/256 of the range that runs show. On a log scale, values below it count as the same.
          format: double
          type: number
        scale:
          description: log explores the output's orders of magnitude.
          enum:
            - linear
            - log
          type: string
        value:
          description: Its expression. An external model's outputs have none.
          type:
            - string
            - number
            - boolean
        window:
          description: Two times. Its summaries and series look only at the stretch between them.
          items:
            format: double
            type: number
          type: array
      required:
        - name
      type: object
    SimRandom:
      additionalProperties: false
      properties:
        neighbours:
          description: The mean number of neighbours.
          format: double
          type: number
        nodes:
          description: The number of agents.
          format: int64
          type: integer
      required:
        - nodes
        - neighbours
      type: object
    SimReaction:
      additionalProperties: false
      properties:
        rate:
          description: How often it happens in a unit of time. This is the whole rate, not a rate constant.
          type:
            - string
            - number
            - boolean
        reaction:
          description: What it takes and what it makes, as in S + I -> 2 I. Either side may be empty.
          type:
            - string
            - number
            - boolean
      required:
        - reaction
        - rate
      type: object
    SimSBML:
      additionalProperties: false
      properties:
        csv:
          description: The table's text.
          type:
            - string
            - number
            - boolean
        dataset:
          description: The id of an uploaded table.
          type:
            - string
            - number
            - boolean
        file:
          description: A path relative to the spec. Only the command line reads one; gamut submit uploads it.
          type:
            - string
            - number
            - boolean
        molecules:
          description: In a stochastic run, how many molecules make one unit of the file's amounts (1 by default).
          format: double
          type: number
      type: object
    SimSmallWorld:
      additionalProperties: false
      properties:
        neighbours:
          description: "How many neighbours each has on the ring: an even number."
          format: int64
          type: integer
        nodes:
          description: The number of agents.
          format: int64
          type: integer
        rewire:
          description: The chance that an edge has one end moved to a random agent.
          format: double
          type: number
      required:
        - nodes
        - neighbours
        - rewire
      type: object
    SimState:
      additionalProperties: false
      properties:
        initial:
          description: Its value at time 0. It may read parameters, draws and other states' initial values.
          type:
            - string
            - number
            - boolean
        name:
          description: The name that expressions use.
          type:
            - string
            - number
            - boolean
        next:
          description: Its value one step later, from the states of this step.
          type:
            - string
            - number
            - boolean
        noise:
          description: What multiplies its own Brownian motion, in Itô's sense, or a sum of multiples of the model's noises.
          type:
            - string
            - number
            - boolean
        rate:
          description: Its derivative in time, or its drift.
          type:
            - string
            - number
            - boolean
      required:
        - name
        - initial
      type: object
    SimTransition:
      additionalProperties: false
      properties:
        from:
          description: The state that it leaves.
          type:
            - string
            - number
            - boolean
        probability:
          description: Its chance in one step. It may read neighbours(X), degree, share(X) and t.
          type:
            - string
            - number
            - boolean
        to:
          description: The state that it enters.
          type:
            - string
            - number
            - boolean
      required:
        - from
        - to
        - probability
      type: object
    SimulateDifference:
      properties:
        lower:
          description: The lower end of the 95% interval, by Student's t on the pairs.
          format: double
          type: number
        output:
          type: string
        point:
          description: The row of runs.csv, from 1.
          format: int64
          type: integer
        upper:
          format: double
          type: number
        value:
          format: double
          type: number
      required:
        - point
        - output
        - value
        - lower
        - upper
      type: object
    SimulatePoints:
      additionalProperties: false
      properties:
        csv:
          description: The table's text.
          type:
            - string
            - number
            - boolean
        dataset:
          description: The id of an uploaded table.
          type:
            - string
            - number
            - boolean
        file:
          description: A path relative to the spec. Only the command line reads one; gamut submit uploads it.
          type:
            - string
            - number
            - boolean
        job:
          description: "The points of an earlier job: a design, an exploration's samples or a simulation."
          type:
            - string
            - number
            - boolean
        lhs:
          description: A Latin hypercube of this many points.
          format: int64
          type: integer
        sobol:
          description: This many Sobol points.
          format: int64
          type: integer
      type: object
    SimulateResult:
      properties:
        differences:
          description: The start of differences.csv, with common_seeds.
          items:
            $ref: "#/components/schemas/SimulateDifference"
          type:
            - array
            - "null"
        emulator:
          $ref: "#/components/schemas/EmulatorUse"
          description: Set if the model was an emulator.
        failed_runs:
          description: The runs that failed. Means are over the others.
          format: int64
          type: integer
        failures:
          description: The commonest reasons for failing.
          items:
            $ref: "#/components/schemas/SimFailure"
          type:
            - array
            - "null"
        kind:
          const: simulate
          enum:
            - simulate
          type: string
        network:
          $ref: "#/components/schemas/NetworkSize"
          description: What was read from the model's table of edges, if it has one.
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          description: The columns of runs.csv that hold mean outputs.
          items:
            type: string
          type:
            - array
            - "null"
        parameters:
          description: The columns of runs.csv that hold parameters.
          items:
            type: string
          type:
            - array
            - "null"
        points:
          description: The rows of runs.csv.
          format: int64
          type: integer
        quantiles:
          description: The levels in quantiles.csv.
          items:
            format: double
            type: number
          type:
            - array
            - "null"
        replicates:
          description: The runs made at each point.
          format: int64
          type: integer
        runs:
          description: The runs made.
          format: int64
          type: integer
        spreads:
          description: How the first few outputs that are single numbers vary over the points, if those are 20 or more.
          items:
            $ref: "#/components/schemas/SimulateSpread"
          type:
            - array
            - "null"
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - points
        - replicates
        - runs
        - failed_runs
        - parameters
        - outputs
        - version
        - kind
        - stopped
      type: object
    SimulateSpec:
      additionalProperties: false
      properties:
        budget:
          $ref: "#/components/schemas/Budget"
          description: Caps on the job's effort.
        common_seeds:
          description: Runs every point with the same seeds. With replicates, each is then compared with the first, with a paired error.
          type: boolean
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        derivatives:
          anyOf:
            - type: boolean
            - items:
                type: string
              type: array
          description: true for the derivatives by every continuous input, or a list of inputs.
        keep_runs:
          description: With replicates, also writes every single run.
          type: boolean
        kind:
          const: simulate
          description: The question to answer.
          enum:
            - simulate
          type: string
        model:
          $ref: "#/components/schemas/SimModel"
          description: The simulator.
        name:
          description: Your own words for the job, on one line of up to 200 characters. It changes no result.
          type:
            - string
            - number
            - boolean
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        points:
          $ref: "#/components/schemas/SimulatePoints"
          description: Where to run the model.
        quantiles:
          description: With replicates, the quantiles to estimate. The default is 0.05, 0.5 and 0.95.
          items:
            format: double
            type: number
          type: array
        replicates:
          description: How many runs to make at each point. The default is 1.
          format: int64
          type: integer
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
      required:
        - kind
      type: object
    SimulateSpread:
      properties:
        lower:
          description: The 5% quantile.
          format: double
          type: number
        median:
          format: double
          type: number
        output:
          type: string
        upper:
          description: The 95% quantile.
          format: double
          type: number
      required:
        - output
        - lower
        - median
        - upper
      type: object
    SpaceBeta:
      additionalProperties: false
      properties:
        alpha:
          format: double
          type: number
        beta:
          format: double
          type: number
        lower:
          description: Where it begins. The default is 0.
          format: double
          type: number
        upper:
          description: Where it ends. The default is 1.
          format: double
          type: number
      required:
        - alpha
        - beta
      type: object
    SpaceExponential:
      additionalProperties: false
      properties:
        rate:
          format: double
          type: number
        scale:
          description: 1/rate, which is the mean, in its place.
          format: double
          type: number
      type: object
    SpaceGamma:
      additionalProperties: false
      properties:
        rate:
          format: double
          type: number
        scale:
          description: 1/rate, in its place.
          format: double
          type: number
        shape:
          format: double
          type: number
      required:
        - shape
      type: object
    SpaceGumbel:
      additionalProperties: false
      properties:
        location:
          format: double
          type: number
        scale:
          format: double
          type: number
      required:
        - location
        - scale
      type: object
    SpaceLogNormal:
      additionalProperties: false
      properties:
        mu:
          description: The mean of the natural logarithm.
          format: double
          type: number
        sigma:
          description: The standard deviation of the natural logarithm.
          format: double
          type: number
      required:
        - mu
        - sigma
      type: object
    SpaceNormal:
      additionalProperties: false
      properties:
        mean:
          format: double
          type: number
        sd:
          description: The standard deviation.
          format: double
          type: number
      required:
        - mean
        - sd
      type: object
    SpaceParameter:
      additionalProperties: false
      properties:
        choices:
          description: The labels or numbers to choose among, in place of a range.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        max:
          description: The upper end of the range. It cuts off a prior.
          format: double
          type: number
        min:
          description: The lower end of the range. It cuts off a prior.
          format: double
          type: number
        name:
          description: The name that expressions and tables use.
          type:
            - string
            - number
            - boolean
        prior:
          $ref: "#/components/schemas/SpacePrior"
          description: How likely each value is. Without it, draws are even over the range or the choices.
        scale:
          description: log spreads draws evenly over orders of magnitude.
          enum:
            - linear
            - log
          type: string
        type:
          description: integer allows whole numbers only, both ends included.
          enum:
            - real
            - integer
          type: string
        value:
          description: Fixes the parameter, in place of a range.
          format: double
          type: number
      required:
        - name
      type: object
    SpacePrior:
      additionalProperties: false
      properties:
        beta:
          $ref: "#/components/schemas/SpaceBeta"
        exponential:
          $ref: "#/components/schemas/SpaceExponential"
        gamma:
          $ref: "#/components/schemas/SpaceGamma"
        gumbel:
          $ref: "#/components/schemas/SpaceGumbel"
        lognormal:
          $ref: "#/components/schemas/SpaceLogNormal"
        normal:
          $ref: "#/components/schemas/SpaceNormal"
        triangular:
          $ref: "#/components/schemas/SpaceTriangular"
        weibull:
          $ref: "#/components/schemas/SpaceWeibull"
        weights:
          description: How likely each choice is, in proportion.
          items:
            format: double
            type: number
          type: array
      type: object
    SpaceTriangular:
      additionalProperties: false
      properties:
        lower:
          description: Where it begins. The default is the parameter's min.
          format: double
          type: number
        mode:
          format: double
          type: number
        upper:
          description: Where it ends. The default is the parameter's max.
          format: double
          type: number
      required:
        - mode
      type: object
    SpaceWeibull:
      additionalProperties: false
      properties:
        scale:
          format: double
          type: number
        shape:
          format: double
          type: number
      required:
        - shape
        - scale
      type: object
    Spec:
      discriminator:
        mapping:
          calibrate: "#/components/schemas/CalibrateSpec"
          design: "#/components/schemas/DesignSpec"
          emulate: "#/components/schemas/EmulateSpec"
          explore: "#/components/schemas/ExploreSpec"
          probability: "#/components/schemas/ProbabilitySpec"
          sensitivity: "#/components/schemas/SensitivitySpec"
          simulate: "#/components/schemas/SimulateSpec"
        propertyName: kind
      oneOf:
        - $ref: "#/components/schemas/ExploreSpec"
        - $ref: "#/components/schemas/DesignSpec"
        - $ref: "#/components/schemas/EmulateSpec"
        - $ref: "#/components/schemas/SimulateSpec"
        - $ref: "#/components/schemas/SensitivitySpec"
        - $ref: "#/components/schemas/CalibrateSpec"
        - $ref: "#/components/schemas/ProbabilitySpec"
    Status:
      properties:
        cancelling:
          description: The job was cancelled, and is writing its best result so far.
          type: boolean
        created_at:
          format: date-time
          type: string
        error:
          description: Why the job failed.
          type: string
        finished_at:
          format: date-time
          type: string
        id:
          type: string
        kind:
          enum:
            - explore
            - design
            - emulate
            - simulate
            - sensitivity
            - calibrate
            - probability
          type: string
        model:
          description: The name of its bundled model, or else its model's form.
          type: string
        name:
          description: The name in its spec.
          type: string
        priority:
          enum:
            - high
            - normal
            - low
          type: string
        progress:
          $ref: "#/components/schemas/Progress"
        started_at:
          format: date-time
          type: string
        starts:
          description: How many times a worker has started or resumed the job.
          format: int64
          type: integer
        state:
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - cancelled
          type: string
        summary:
          description: The opening of its report, once it has a result.
          type: string
      required:
        - id
        - kind
        - state
        - priority
        - progress
        - starts
        - created_at
      type: object
    TableSource:
      additionalProperties: false
      properties:
        csv:
          description: The table's text.
          type:
            - string
            - number
            - boolean
        dataset:
          description: The id of an uploaded table.
          type:
            - string
            - number
            - boolean
        file:
          description: A path relative to the spec. Only the command line reads one; gamut submit uploads it.
          type:
            - string
            - number
            - boolean
      type: object
    Terms:
      properties:
        build:
          type: string
        by:
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        derivatives:
          type: string
        temperature:
          format: double
          type: number
      required:
        - build
      type: object
    Trade:
      properties:
        answers:
          items:
            $ref: "#/components/schemas/SharedAnswer"
          type:
            - array
            - "null"
        build:
          description: The helper's build of Gamut, which must be that of the job's worker.
          type: string
        holding:
          description: The runs that are under way, whose leases are renewed.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        lease:
          description: How long the runs are offered to nobody else, in nanoseconds.
          format: int64
          type: integer
        least:
          description: How many are wanted even when few are left.
          format: int64
          type: integer
        most:
          description: The most runs that are wanted.
          format: int64
          type: integer
      required:
        - build
        - lease
      type: object
  securitySchemes:
    token:
      description: Made by gamut token create. A service on loopback needs none until the first is made.
      scheme: bearer
      type: http
info:
  description: Explore what a simulator can do, and design where to run it next.
  license:
    identifier: MIT
    name: MIT
  title: Gamut
  version: "1"
openapi: 3.1.0
paths:
  /healthz:
    get:
      operationId: getHealth
      responses:
        "200":
          content:
            text/plain:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - {}
      summary: Check that the process is alive
  /metrics:
    get:
      description: A service with tokens has them only on its metrics port.
      operationId: getMetrics
      responses:
        "200":
          content:
            text/plain:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - {}
      summary: Get metrics for Prometheus
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      responses:
        "200":
          content:
            application/yaml:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - {}
      summary: Get this description
  /readyz:
    get:
      operationId: getReadiness
      responses:
        "200":
          content:
            text/plain:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - {}
      summary: Check that the database answers, and has room on its disk
  /schema.json:
    get:
      operationId: getSchema
      responses:
        "200":
          content:
            application/schema+json:
              schema:
                additionalProperties: {}
                type: object
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - {}
      summary: Get the JSON Schema of specs, for an editor
  /v1/caller:
    get:
      operationId: getCaller
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Caller"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get the owner that your token stands for
  /v1/check:
    post:
      description: The answer is 200 for a faulty spec too, and gives the line of each fault.
      operationId: checkSpec
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Spec"
          application/yaml:
            schema:
              $ref: "#/components/schemas/Spec"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Check"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Check a spec without submitting it
  /v1/datasets:
    get:
      operationId: listDatasets
      parameters:
        - description: The size of a page.
          in: query
          name: limit
          schema:
            default: 50
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetPage"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: List your datasets
    post:
      description: "The body is the file itself: delimited text or .xlsx, perhaps gzipped. A spec then names it as {dataset: ID}."
      operationId: uploadDataset
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
          text/csv:
            schema:
              type: string
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dataset"
          description: Created
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Upload a table
  /v1/datasets/{id}:
    delete:
      description: The answer is 409 while an unfinished job refers to it.
      operationId: deleteDataset
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Delete a dataset
    get:
      operationId: getDataset
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/octet-stream:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Download a dataset as it was uploaded
  /v1/examples:
    get:
      operationId: listExamples
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ApiExampleList"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - {}
      summary: List the example specs, with their text
  /v1/jobs:
    get:
      operationId: listJobs
      parameters:
        - description: Only jobs in any of these states.
          in: query
          name: state
          schema:
            items:
              enum:
                - queued
                - running
                - waiting
                - succeeded
                - failed
                - cancelled
              type: string
            type: array
        - description: Only jobs of any of these kinds.
          in: query
          name: kind
          schema:
            items:
              enum:
                - explore
                - design
                - emulate
                - simulate
                - sensitivity
                - calibrate
                - probability
              type: string
            type: array
        - description: Only jobs submitted at or after this time.
          in: query
          name: since
          schema:
            format: date-time
            type: string
        - description: Only jobs submitted before this time.
          in: query
          name: before
          schema:
            format: date-time
            type: string
        - description: The size of a page.
          in: query
          name: limit
          schema:
            default: 50
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: List your jobs, the newest first
    post:
      description: The spec may be JSON or YAML, whatever the Content-Type. The job is on disk before the answer comes.
      operationId: submitJob
      parameters:
        - description: Which of your jobs get a worker first. The default is normal.
          in: query
          name: priority
          schema:
            enum:
              - high
              - normal
              - low
            type: string
        - description: Holds the answer until the job ends, but no longer than this, such as 30s.
          in: query
          name: wait
          schema:
            type: string
        - description: Repeating a request with the same key returns the first one's job.
          in: header
          name: Idempotency-Key
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Spec"
          application/yaml:
            schema:
              $ref: "#/components/schemas/Spec"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Status"
          description: Accepted
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Submit a job
  /v1/jobs/{id}:
    delete:
      description: A running job is stopped. The answer is 409 while an unfinished job refers to this one.
      operationId: deleteJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Delete a job and its files
    get:
      operationId: getJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: Holds the answer until the job ends, but no longer than this, such as 30s.
          in: query
          name: wait
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Status"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get a job's state and progress
  /v1/jobs/{id}/ask:
    post:
      description: Each run handed out counts against budget.runs. One that is not told within its lease is offered again, if the budget allows. The header Gamut-State has the job's state too.
      operationId: askRuns
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: The most runs to lease.
          in: query
          name: count
          schema:
            default: 1
            maximum: 100000
            minimum: 1
            type: integer
        - description: How long the runs are offered to nobody else, such as 10m or 48h.
          in: query
          name: lease
          schema:
            default: 1h
            type: string
        - description: A name of your choice, the same in every request about the runs.
          in: query
          name: client
          schema:
            type: string
        - description: Holds the answer until there are runs or the job ends, but no longer than this, such as 30s.
          in: query
          name: wait
          schema:
            type: string
        - description: "The form of the answer, in place of an Accept header. packed is one JSON object with a list for each field, in which a list of numbers is {\"float64\": BASE64}."
          in: query
          name: format
          schema:
            enum:
              - json
              - csv
              - packed
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Offer"
            text/csv:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Lease runs of an external model
  /v1/jobs/{id}/cancel:
    post:
      description: A job that has already ended stays as it is.
      operationId: cancelJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: Holds the answer until the job ends, but no longer than this, such as 30s.
          in: query
          name: wait
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Status"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Stop a job, keeping its best result so far
  /v1/jobs/{id}/density:
    post:
      description: The answer has the parameters and the column log_density.
      operationId: density
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
          text/csv:
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  additionalProperties: {}
                  type: object
                type:
                  - array
                  - "null"
            text/csv:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get the density of an exploration's proposal at a table of points
  /v1/jobs/{id}/emulator:
    get:
      operationId: describeEmulator
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EmulateDescription"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: List the inputs of a job's emulator, with their ranges, and its outputs
  /v1/jobs/{id}/events:
    get:
      description: The data of each event is the job's whole status. The stream ends after the job does.
      operationId: followJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            text/event-stream:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Follow a job as server-sent events
  /v1/jobs/{id}/files:
    get:
      operationId: listFiles
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FileList"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: List a job's files
  /v1/jobs/{id}/files/{name}:
    get:
      operationId: getFile
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            "*/*":
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Download one of a job's files
  /v1/jobs/{id}/predict:
    post:
      description: The answer has the inputs and, for each output y, the columns y, y_sd, y_lower and y_upper (95%).
      operationId: predict
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: Adds dy/dx for each continuous input x.
          in: query
          name: gradient
          schema:
            type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
          text/csv:
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  additionalProperties: {}
                  type: object
                type:
                  - array
                  - "null"
            text/csv:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Predict at a table of points, with a job's emulator
  /v1/jobs/{id}/probability:
    post:
      description: No model is run. The interval is a 95% one.
      operationId: probability
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ProbabilityRequest"
          application/yaml:
            schema:
              $ref: "#/components/schemas/ProbabilityRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Probability"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get the probability of an outcome under the prior, from an exploration's runs
  /v1/jobs/{id}/release:
    post:
      description: All the client's untold runs, except any that the body lists, are offered again, and their calls no longer count.
      operationId: releaseRuns
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: A name of your choice, the same in every request about the runs.
          in: query
          name: client
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RunList"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Holding"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Hand back runs that you have not made
  /v1/jobs/{id}/renew:
    post:
      operationId: renewRuns
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: How long the runs are offered to nobody else, such as 10m or 48h.
          in: query
          name: lease
          schema:
            default: 1h
            type: string
        - description: A name of your choice, the same in every request about the runs.
          in: query
          name: client
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RunList"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Holding"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Set when the leases on your runs end
  /v1/jobs/{id}/result:
    get:
      description: The answer is 409 if the job has not ended, or ended with no result.
      operationId: getResult
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get a job's result.json
  /v1/jobs/{id}/retry:
    post:
      description: The answer lists the runs that the budget allows you to make again.
      operationId: retryRuns
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: A name of your choice, the same in every request about the runs.
          in: query
          name: client
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RunList"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Holding"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Count another call for runs that you hold
  /v1/jobs/{id}/sample:
    post:
      description: No model is run. With a condition, the header Gamut-Hit-Rate holds the hit_rate of the JSON answer.
      operationId: sample
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SampleRequest"
          application/yaml:
            schema:
              $ref: "#/components/schemas/SampleRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/KindDraws"
            text/csv:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Draw parameters from what a job learned
  /v1/jobs/{id}/spec:
    get:
      operationId: getSpec
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Spec"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get a job's spec, with its defaults filled in
  /v1/jobs/{id}/submitted:
    get:
      description: A job from the first release has only its spec with the defaults filled in.
      operationId: getSubmitted
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            text/plain:
              schema:
                type: string
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get a job's spec as it was sent
  /v1/jobs/{id}/tell:
    post:
      description: The body is one answer, a list or lines of them, one with a list in place of each value, or a table with id and the outputs, whatever the Content-Type. All are on disk before the receipt comes, or none is. A run's first answer stands.
      operationId: tellRuns
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              items: {}
              type:
                - array
                - "null"
          text/csv:
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Receipt"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Return the answers to runs
  /v1/jobs/{id}/trade:
    post:
      description: This is how gamut drive works without a command. The answer is 409 for a build of Gamut other than that of the job's worker.
      operationId: tradeRuns
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Trade"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Share"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Help with the runs of the model in a job's spec
  /v1/models:
    get:
      operationId: listModels
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelList"
          description: OK
        4XX:
          $ref: "#/components/responses/Problem"
        default:
          $ref: "#/components/responses/Problem"
      security:
        - {}
      summary: List the bundled models, with their text
servers:
  - description: The service that gave this description.
    url: /
