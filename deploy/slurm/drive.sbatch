#!/bin/sh
# Makes a job's runs on a Slurm cluster, one driver for each task of the array:
#
#   export GAMUT_URL=https://gamut.example GAMUT_TOKEN=...
#   sbatch --array=1-20 drive.sbatch JOB                        # the model is in the spec
#   sbatch --array=1-20 drive.sbatch JOB -- python3 model.py    # it is your own program
#
# Tasks may start late, run out of time or be pre-empted: their runs go to the others.
#SBATCH --job-name=gamut
#SBATCH --cpus-per-task=1
#SBATCH --time=04:00:00
#SBATCH --requeue
set -eu
job=$1
shift
cores=${SLURM_CPUS_PER_TASK:-1}
export GOMAXPROCS="$cores"
# With exec, Slurm's SIGTERM reaches the driver, which then hands its runs back.
exec gamut drive "$job" --parallel "$cores" "$@"
